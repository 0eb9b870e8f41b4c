"""The commands about gates."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import voxeval
from voxeval.cli import options as opt
from voxeval.cli.options import flags
from voxeval.cli.output import Shown, command
from voxeval.data.options import Option
from voxeval.errors import listing
from voxeval.report.text import finding_lines, plain, prose


@command(
    opt.READING_PREDICTIONS,
    opt.TRAIN_AUDIO,
    flags(
        ci=Option(str, "github", "Also write a workflow that runs the gate on each pull request."),
        ci_command=Option(str, "COMMAND", "What the workflow runs first, to make the predictions."),
    ),
)
def init(
    predictions: Annotated[
        Path | None, Argument(help="A predictions table. Default: searched for below this folder.")
    ] = None,
    train: Annotated[Path | None, Argument(help="The training table. Default: searched for too.")] = None,
    **options: Any,
) -> Shown:
    """Look at your predictions and training files, and write a voxeval.toml for pytest."""
    result = voxeval.init(predictions, train, **options)
    them = "it" if len(result.written) == 1 else "them"
    wrote = plain(f"Wrote {listing(result.written)}. Commit {them}. Next: pytest", "bold")
    return result, [
        plain(result.text, "dim"),
        *finding_lines(result.findings),
        wrote,
        prose(result.main_line),
    ]


@command(
    flags(drop=Option(float, "SIZE", "Say how many groups it takes to catch a drop of this size.")),
    opt.REPORT,
)
def drill(
    file: Annotated[Path | None, Argument(help="The file of gates. Default: voxeval.toml.")] = None,
    **options: Any,
) -> Shown:
    """Inject faults into your gate's predictions, and say how often its rules catch them."""
    from voxeval.report.drill import drill_view

    result = voxeval.drill(**options) if file is None else voxeval.drill(file, **options)
    return result, drill_view(result)


@command()
def example(folder: Annotated[Path, Argument(help="A new or empty folder.")]) -> Shown:
    """Write the tutorial's example project, which trains a small model on synthetic voices."""
    from voxeval.example import write_example

    result = write_example(folder)
    step = f"cd {shlex.quote(str(folder))} && python train.py"
    return result, [plain(f"Wrote {listing(result.written)}."), plain(f"Next: {step}", "bold")]
