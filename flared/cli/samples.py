"""``flared samples``"""

from pathlib import Path
from typing import Annotated

import typer

from flared.cli import recipe_options


def samples(
    name: Annotated[str, typer.Argument(metavar="RECIPE", help="A language model's recipe.")],
    data: Annotated[
        Path, typer.Option(metavar="PATH", help="A collected folder, or a table of patches.")
    ],
    output: Annotated[Path, typer.Option(metavar="DIR", file_okay=False)] = Path("samples"),
    changes: recipe_options.Changes = None,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Also have this endpoint write chains of thought."),
    ] = None,
    teacher_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="[default: its only one]")
    ] = None,
    teacher_key: Annotated[
        str | None, typer.Option(metavar="VARIABLE", help="The variable that holds its API key.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="Of questions for the teacher.")] = 1000,
) -> None:
    """Write a language model's training, validation and test samples as JSON lines."""
    from flared.cli.progress import shown_progress
    from flared.cli.research import create_folder
    from flared.domain.errors import ConfigError
    from flared.models.llm.options import Server
    from flared.train.images.sets import ImageSet
    from flared.train.llm.dataset import write_dataset
    from flared.train.llm.reasoning import REASONING, write_reasoning
    from flared.train.llm.recipe import LlmRecipe
    from flared.train.recipe import load_recipe

    if not isinstance(recipe := load_recipe(name, recipe_options.parsed(changes)), LlmRecipe):
        raise ConfigError(f"{name} is not a language model's recipe, as jw-flare is")
    key = teacher_key and f"${{{teacher_key}}}"
    options = {"endpoint": teacher, "served_as": teacher_model, "api_key": key}
    server = Server.of(options, "the teacher")
    images = ImageSet.open(data)
    create_folder(output)
    with shown_progress() as progress:
        dataset = write_dataset(recipe, images, output, progress)
        typer.echo(
            f"{output}: {len(dataset.lessons):,} samples for training, "
            f"{len(dataset.validation.examples):,} for validation and "
            f"{len(dataset.test.examples):,} for the test, of "
            f"{', '.join(map(str, dataset.classes))}{' (SIMULATED)' * images.simulated}"
        )
        if teacher:
            agreeing = write_reasoning(dataset, server, count, output, progress)
            typer.echo(f"{output / REASONING}: model-labelled; {agreeing:,} end in the outcome")
