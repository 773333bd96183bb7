import pytest

from flared.train.cnn.trainer import train
from flared.train.images.sets import ImageSet
from flared.train.images.studio import Studio
from flared.train.recipe import load_recipe
from tests.support.image_sets import QUICK, simulated_set


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    return simulated_set(tmp_path_factory.mktemp("simulated"))


@pytest.fixture(scope="session")
def studio(simulated, context, tmp_path_factory):
    return Studio(ImageSet.open(simulated), context, tmp_path_factory.mktemp("work"))


@pytest.fixture(scope="session")
def recipe():
    return load_recipe("cnn-small", QUICK)


@pytest.fixture(scope="session")
def trained(recipe, studio, tmp_path_factory):
    """A model folder for the vertical field at level 2."""
    train(recipe, studio).write(folder := tmp_path_factory.mktemp("trained") / "at-height")
    return folder
