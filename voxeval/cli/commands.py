"""The command tree. Commands import the library late, so that ``--help`` is instant."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import voxeval
from voxeval.cli import audit, data, gates, models


def _without_types(parameters: list[Any]) -> list[Any]:
    """Keep Python's types out of the help of flags and arguments. This reaches the built-in --help too."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
        elif parameter.param_type_name == "argument":  # its metavar would replace its name, not its type
            parameter.display_type_rich = lambda ctx: None
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


app = typer.Typer(
    cls=_Group,
    help="Is this audio classifier's score real?\n\n"
    "Exit status: 0 no error found, 1 an error found, 2 unusable input.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    models.demo,
    gates.example,
    data.check,
    models.evaluate,
    models.score,
    models.compare,
    models.stress,
    gates.init,
    gates.drill,
):
    app.command(cls=_Command)(command)
for command in (data.leakage, data.split, data.features, data.validate, data.fetch, data.cache):
    app.command(cls=_Command)(command)

audits = typer.Typer(
    cls=_Group,
    help="Audit others' metric functions, evaluation code and reported numbers.",
    no_args_is_help=True,
)
app.add_typer(audits, name="audit")
for command in (audit.metric, audit.code, audit.scores):
    audits.command(cls=_Command)(command)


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
