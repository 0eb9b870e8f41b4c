"""The command tree. Commands import the library late, so that ``--help`` is instant."""

from typing import Annotated

import typer

import voxeval
from voxeval.cli import audit, data, models

app = typer.Typer(
    help="Is this audio classifier's score real?\n\n"
    "Exit status: 0 sound, 1 a finding of severity error, 2 unusable input.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (models.demo, models.evaluate, models.score, models.compare, models.stress, models.init):
    app.command()(command)
for command in (data.leakage, data.split, data.features, data.validate, data.fetch, data.cache):
    app.command()(command)

audits = typer.Typer(
    help="Audit others' metric functions, evaluation code and reported numbers.", no_args_is_help=True
)
app.add_typer(audits, name="audit")
for command in (audit.metric, audit.code, audit.scores):
    audits.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"voxeval {voxeval.__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass
