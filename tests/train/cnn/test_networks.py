from typing import get_args

import numpy as np
import pytest
import torch
from torchvision import models

from flared.domain.errors import ModelError
from flared.train.cnn.export import exported
from flared.train.cnn.networks import Network
from flared.train.cnn.recipe import Architecture
from flared.train.recipe import load_recipe
from tests.support import ROOT
from tests.support.kernels import without_cuda_kernel

PICTURES = np.random.default_rng(0).uniform(-1, 1, (3, 3, 64, 64)).astype(np.float16)


def test_the_papers_recipes_have_its_settings():
    for name in ("alexnet", "resnet18", "squeezenet"):
        recipe = load_recipe(f"cnn-{name}")
        wanted, schedule = recipe.input, recipe.schedule
        assert (recipe.architecture, str(recipe.flare_class), recipe.max_longitude) == (
            name,
            "M1",
            30,
        )
        assert (wanted.field, wanted.clip, wanted.size) == ("vertical", 500, 512)
        assert wanted.height == pytest.approx(7.2, rel=0.015)
        assert (schedule.batch, schedule.learning_rate, schedule.epochs) == (64, 1e-3, 50)


@pytest.mark.slow
@pytest.mark.parametrize("architecture", get_args(Architecture))
def test_each_architecture_exports_to_operators_that_cuda_has(architecture, context):
    assert load_recipe(f"cnn-{architecture}").architecture == architecture
    graph, difference = exported(Network(architecture, 3), PICTURES, context.runtime)

    assert difference < 1e-4
    assert not without_cuda_kernel(graph)
    assert str(ROOT).encode() not in graph


@pytest.mark.parametrize(("name", "side"), [("alexnet", 1), ("alexnet", 15), ("vgg16", 16)])
def test_pooling_by_products_is_torchvisions_pooling(name, side):
    with torch.device("meta"):
        ours, theirs = Network(name, 1).body.avgpool, models.get_model(name).avgpool
    features = torch.randn(2, 4, side, side, generator=torch.Generator().manual_seed(0))

    np.testing.assert_allclose(ours(features), theirs(features), atol=1e-6)


def test_an_export_that_differs_is_refused(context):
    class TwoFaced(torch.nn.Module):
        def forward(self, pictures):
            return pictures[:, 0, 0, :1] + (0.01 if torch.compiler.is_exporting() else 0.0)

    with pytest.raises(ModelError, match=r"differ from the network's by up to 0\.01"):
        exported(TwoFaced(), PICTURES, context.runtime)
