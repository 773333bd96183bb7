"""From settings, and perhaps a fine-tuned folder, to a model that loads on first use."""

import hashlib
from dataclasses import replace

from flared.domain.errors import ConfigError
from flared.domain.forecasts import ModelCard
from flared.domain.times import MINUTE
from flared.models.folder import ModelFolder
from flared.models.llm.endpoint import Endpoint
from flared.models.llm.local import Blueprint, Local
from flared.models.llm.manifest import WEIGHTS, Base, LlmManifest, served_name
from flared.models.llm.model import JwFlare
from flared.models.llm.options import Choice, Serving
from flared.models.llm.samples import Inputs
from flared.plugin.limits import Limits
from flared.plugin.models import ModelContext

# For one region. A 7B model needs far more than a drop-in gets unless its limits are stated.
_ENDPOINT_LIMITS = Limits(deadline=2 * MINUTE, memory=None)
_LOCAL_LIMITS = Limits(deadline=15 * MINUTE, memory=None)
_NICENESS = 5


def from_options(context: ModelContext) -> JwFlare:
    choice = Choice.of(context.options, "models.jw-flare")
    if choice.adapter:
        folder = ModelFolder.read(choice.adapter)
        if not isinstance(folder.manifest, LlmManifest):
            raise ConfigError(f"adapter: {choice.adapter} holds another kind of model")
        return _tuned(folder.manifest, folder, choice, context)
    base, inputs = (
        Base(model=choice.base_model, image_size=choice.image_size),
        Inputs(frames=choice.frames),
    )
    card = ModelCard(
        base.model_dump_json() + inputs.model_dump_json(),
        "A vision-language model, asked about line-of-sight magnetograms",
    )
    limits = _limits(choice, context)
    back_end = (
        Endpoint(choice, base.model, False, inputs.prompt.answers, limits.deadline)
        if choice.endpoint
        else Local(_blueprint(base, inputs, choice, context), limits)
    )
    card = _card(card, inputs, choice, limits)
    return JwFlare(card, back_end, inputs, dict.fromkeys(choice.classes), False, choice.explain)


def from_folder(manifest: LlmManifest, folder: ModelFolder, context: ModelContext) -> JwFlare:
    return _tuned(manifest, folder, Serving.of(context.options, "its section"), context)


def _tuned(
    manifest: LlmManifest, folder: ModelFolder, serving: Serving, context: ModelContext
) -> JwFlare:
    inputs, weights, limits = manifest.inputs, folder.graphs[WEIGHTS], _limits(serving, context)
    card, classes = _card(folder.card, inputs, serving, limits), manifest.classes
    if not serving.endpoint:
        blueprint = _blueprint(manifest.base, inputs, serving, context)
        local = Local(replace(blueprint, adapter=(manifest.lora, weights)), limits)
        return JwFlare(card, local, inputs, classes, True, serving.explain)
    name = served_name(weights)
    is_own = serving.served_as in (None, name)
    # A server sizes the images in its own way, and so gives other odds than were calibrated.
    if not is_own or manifest.base.image_size:
        card, classes = replace(card, calibrated=False), dict.fromkeys(classes)
    endpoint = Endpoint(serving, name, is_own, inputs.prompt.answers, limits.deadline)
    return JwFlare(card, endpoint, inputs, classes, is_own, serving.explain)


def _limits(serving: Serving, context: ModelContext) -> Limits:
    usual = _ENDPOINT_LIMITS if serving.endpoint else _LOCAL_LIMITS
    return replace(context.limits.over(usual) if context.limits else usual, niceness=_NICENESS)


def _blueprint(base: Base, inputs: Inputs, serving: Serving, context: ModelContext) -> Blueprint:
    """It remembers the images of two cycles."""
    remembered = 2 * serving.regions * inputs.frames
    return Blueprint(base, inputs.prompt.answers, None, context.runtime.device, remembered)


def _card(card: ModelCard, inputs: Inputs, serving: Serving, limits: Limits) -> ModelCard:
    """Its version also tells the back ends apart."""
    identity = f"{card.version} {bool(serving.endpoint)} {serving.served_as}"
    seconds = limits.deadline * (1 + serving.explain)
    return replace(
        card,
        version=hashlib.sha256(identity.encode()).hexdigest()[:12],
        images=replace(inputs.need, regions=serving.regions, seconds=seconds),
        every=serving.every,
    )
