"""``flared extrapolate``"""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flared.cli.shell import Invocation
from flared.domain.errors import DataError

if TYPE_CHECKING:
    from flared.domain.magnetograms import Frame
    from flared.represent.field.extrapolation import Extrapolation

_LINES = {
    "current_weighted_sine": "Current-weighted sine    {:.3f}",
    "fractional_flux": "Mean fractional flux     {:.1e}",
    "horizontal_match": "Horizontal field's match {:.2f}",
    "flux_imbalance": "Flux imbalance           {:+.1%}",
    "energy": "Energy                   {:.3e} erg",
    "potential_energy": "Potential field's energy {:.3e} erg",
    "free_energy": "Free energy              {:.3e} erg",
}


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def extrapolate(
    context: typer.Context,
    br: Annotated[Path, typer.Argument(metavar="BR", help="The upward field, in FITS.")],
    bp: Annotated[Path, typer.Argument(metavar="BP", help="The westward field.")],
    bt: Annotated[Path, typer.Argument(metavar="BT", help="The southward field.")],
    output: Annotated[Path, _option("F.npz", "Gets b, shaped (3, nz, ny, nx), and cell_size.")],
    method: Annotated[str | None, _option("NAME", "nlfff or potential. [default: nlfff]")] = None,
    cell_size: Annotated[float | None, _option("MM", "[default: 1.458, or 4 pixels]")] = None,
    height: Annotated[float | None, _option("MM", "Of the cube. [default: 80]")] = None,
    max_cells: Annotated[int | None, _option("N", "Coarsen past it. [default: 2000000]")] = None,
    steps: Annotated[int | None, _option("N", "At most, on the finest grid. [default: 60]")] = None,
    tolerance: Annotated[float | None, _option("SHARE", "To end on. [default: 0.001]")] = None,
    previous: Annotated[Path | None, _option("F.npz", "Start from the region's last cube.")] = None,
    plot: Annotated[Path | None, _option("F.png", "Draw field lines: PNG, PDF or SVG.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the measures as JSON.")] = False,
) -> None:
    """Extrapolate the coronal field above a vector magnetogram."""
    import json

    from flared.config.documents import validate
    from flared.represent.field import extrapolation
    from flared.represent.field.cube import Cube
    from flared.represent.field.quality import Quality

    _check_target(output, ".npz")
    if plot:
        _check_target(plot, ".png", ".pdf", ".svg")
    schema = extrapolation.Extrapolation
    given = {it: context.params[it] for it in schema.model_fields if context.params[it] is not None}
    settings = validate(schema, given, "the command")
    frame = _vector_field([br, bp, bt], settings)
    cube = extrapolation.extrapolate(
        frame,
        settings,
        Invocation.of(context).settings.device,
        Cube.load(previous) if previous else None,
    )
    cube.save(output)

    measured = settings.photosphere(frame)
    measures = asdict(Quality.of(cube, measured))
    if settings.method == "potential":
        # Its only currents are the error of the differences.
        del measures["current_weighted_sine"]
    elif previous and not cube.warm:
        typer.echo(f"{previous} does not match this patch, and was not used.", err=True)
    if cell_size and cube.cell_size > 1.1 * cell_size:
        typer.echo("The cells are coarser than asked, by the pixels or --max-cells.", err=True)
    if filled := round(1 - float(measured.known.mean()), 4):
        typer.echo(f"{filled:.2%} of the pixels have no value, and were filled in.", err=True)
    if as_json:
        facts = {"shape": cube.b.shape, "cell_size": cube.cell_size, "steps": cube.steps}
        typer.echo(json.dumps(facts | measures))
    else:
        _, nz, ny, nx = cube.b.shape
        search = f", in {cube.steps} steps" if settings.method == "nlfff" else ""
        typer.echo(f"Wrote {output}: {nx} x {ny} x {nz} cells of {cube.cell_size:.3f} Mm{search}")
        typer.echo("\n".join(_LINES[name].format(value) for name, value in measures.items()))
    if plot:
        from flared.represent.field.lines import draw_field_lines

        draw_field_lines(cube, _title(frame, settings), plot)


def _check_target(path: Path, *suffixes: str) -> None:
    """Before the search, which is long. The suffix also keeps an input from being overwritten."""
    if path.suffix.lower() not in suffixes:
        raise DataError(f"cannot write {path}: its name must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise DataError(f"cannot write {path}: there is no folder {path.parent}")


def _vector_field(paths: list[Path], settings: Extrapolation) -> Frame:
    """Files that are named for their components may come in any order, as from a shell's glob."""
    from flared.domain.magnetograms import VECTOR
    from flared.represent.field.components import AS_GIVEN, likely_arrangement
    from flared.sources.files.fits import joined, named_segment, read_fits

    names = [named_segment(it) for it in paths]
    for path, name in zip(paths, names, strict=True):
        if name not in (*VECTOR, None):
            raise DataError(f"{path} is the {name} segment; give Br, Bp and Bt")
        if paths.count(path) > 1:
            raise DataError(f"{path} is given twice; give Br, Bp and Bt")
    unnamed = (it for it in VECTOR if it not in names)
    segments = [it or next(unnamed) for it in names]
    frame = joined(list(map(read_fits, paths, segments)))
    if (
        names.count(None)
        and (likely := likely_arrangement(settings.photosphere(frame))) != AS_GIVEN
    ):
        roles = [
            f"{paths[segments.index(VECTOR[place])]} as {'minus ' * (sign < 0)}{role}"
            for role, place, sign in zip(VECTOR, likely.order, (1, *likely.signs), strict=True)
        ]
        raise DataError(
            f"the files do not look like Br (up), Bp (west) and Bt (south). They fit as follows: "
            f"{', '.join(roles)}. If they are right, name them Br.fits, Bp.fits and Bt.fits."
        )
    return frame


def _title(frame: Frame, settings: Extrapolation) -> str:
    from flared.domain.times import format_time

    field = "Force-free field" if settings.method == "nlfff" else "Potential field"
    parts = field, frame.harp and f"HARP {frame.harp}", frame.time and format_time(frame.time)
    return ", ".join(it for it in parts if it)
