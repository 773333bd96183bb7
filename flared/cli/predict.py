"""``flared predict``"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flared.cli.options import (
    Classes,
    DateOrders,
    DecimalMarks,
    Scales,
    TimeScales,
    Windows,
    time_option,
)
from flared.cli.shell import Invocation, parsed_by
from flared.domain.errors import ModelError
from flared.domain.positions import Position
from flared.domain.targets import Targets
from flared.domain.times import format_time
from flared.sources.files.conventions import Conventions

if TYPE_CHECKING:
    from flared.domain.forecasts import Forecasts
    from flared.plugin.models import Model


def predict(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="SHARP keywords, SWAN-SF instances, or all else that flared import reads. "
            "For a model that reads images, FITS files or PNG frames.",
        ),
    ],
    name: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="A name or folder. [default: the official]"),
    ] = None,
    at: Annotated[int | None, time_option("--at", "[default: after the newest record]")] = None,
    classes: Classes = None,
    windows: Windows = None,
    position: Annotated[
        Position | None,
        typer.Option(
            metavar="N14W05",
            parser=parsed_by(Position.parse),
            help="In images of the whole disk, the region's place in the newest.",
        ),
    ] = None,
    saliency: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw what a CNN looked at, as a PNG.")
    ] = None,
    scale: Scales = None,
    time_scale: TimeScales = None,
    dates: DateOrders = None,
    decimal: DecimalMarks = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array of rows.")] = False,
) -> None:
    """Run one model on your own files. It uses no store, and fetches no data."""
    import json

    import pandas as pd

    from flared.domain.rows import row_dicts
    from flared.forecast.lineup import chosen_models
    from flared.service.logs import printable

    shell = Invocation.of(context)
    configured = shell.settings.forecast
    targets = Targets.of(classes or configured.classes, windows or configured.windows)
    [(name, model)] = chosen_models(
        [name or configured.official], shell.settings, shell.registry
    ).items()
    question = _Question(name, model, targets, at)
    if model.card.images:
        answers = question.of_images(paths, position, saliency)
    elif position or saliency:
        raise typer.BadParameter(f"{name} reads no images, so --position and --saliency do nothing")
    else:
        # The series matters only where records of both can meet, and there they name their own.
        answers = question.of_tables(
            paths, Conventions(scale, time_scale, "definitive", dates, decimal)
        )
    rows = []
    for label, forecasts in answers:
        found = row_dicts([forecasts])
        if not as_json:
            table = pd.DataFrame(found, dtype=object).drop(columns="drivers").fillna("-")
            typer.echo(f"{printable(label)}\n{table.to_string(index=False)}")
            notes = forecasts.samples["drivers"].iloc[0] if model.card.images else ()
            typer.echo("".join(f"{printable(it)}\n" for it in notes))
        rows += [row | {"file": label} for row in found]
    if as_json:
        typer.echo(json.dumps(rows))
    raise typer.Exit(0 if rows else 1)


@dataclass(frozen=True)
class _Question:
    """Yields each forecast that has an answer, with its files' label, and explains the others."""

    name: str
    model: Model
    targets: Targets
    at: int | None

    def of_tables(
        self, paths: list[Path], conventions: Conventions
    ) -> Iterator[tuple[str, Forecasts]]:
        from flared.forecast.from_files import cases, predict

        for case in cases(paths, conventions):
            for note, count in (it for file in case.files for it in file.notes.items()):
                _say(f"{case.label}: {count:,} {note}")
            with self._blaming(case.label):
                forecasts = predict(self.name, self.model, case, self.targets, self.at)
            if len(forecasts.samples):
                yield case.label, forecasts
            else:
                _say(
                    f"{case.label}: {self.name} answers nothing at "
                    f"{format_time(self.at or case.just_after())}. "
                    "It needs other keywords, or a longer or fresher series (see --at), "
                    "or does not answer these classes and windows."
                )

    def of_images(
        self, paths: list[Path], position: Position | None, saliency: Path | None
    ) -> Iterator[tuple[str, Forecasts]]:
        from flared.forecast.from_images import OutOfViewError, draw_attention, predict_frames
        from flared.sources.files.frames import file_sequences

        assert self.model.card.images
        sequences = list(file_sequences(paths, self.model.card.images, position, _say, self.at))
        for number, sequence in enumerate(sequences, start=1):
            asked = self.name, self.model, sequence.frames, self.targets
            try:
                with self._blaming(sequence.label):
                    forecasts = predict_frames(*asked, self.at)
            except OutOfViewError as reason:
                _say(f"{sequence.label}: {reason}")
                continue
            if not len(forecasts.samples):
                _say(
                    f"{sequence.label}: {self.name} answers nothing. It needs more of the field "
                    "or more frames, or does not answer these classes and windows."
                )
                continue
            if saliency:
                numbered = saliency.with_stem(f"{saliency.stem}-{number}")
                draw_attention(*asked, picture := numbered if sequences[1:] else saliency)
                _say(f"{sequence.label}: drew {picture}")
            yield sequence.label, forecasts

    @contextmanager
    def _blaming(self, label: str) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            raise ModelError(f"model {self.name} failed on {label}: {error}") from error


def _say(text: str) -> None:
    typer.echo(text, err=True)
