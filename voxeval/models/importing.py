"""Find a team's own model by ``module:name``, and report its failures as theirs."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from traceback import extract_tb, format_exception_only, format_list
from typing import Any

from voxeval.errors import InputError, unknown

_OURS = (str(Path(__file__).parents[1]), "<frozen", str(Path(inspect.getfile(import_module)).parent))


@contextmanager
def running(name: str, folder: Path) -> Iterator[None]:
    """Let the team's code import its neighbours, and report its failure with its own frames alone."""
    sys.path.insert(0, entry := str(folder.resolve()))
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = [
            frame for frame in extract_tb(error.__traceback__)[1:] if not frame.filename.startswith(_OURS)
        ]
        story = "".join([*format_list(frames[:8]), *format_exception_only(error)]).rstrip()
        raise InputError(
            f"The model {name} failed. Its module is looked for in {entry} first.\n{story}"
        ) from None
    finally:
        sys.path.remove(entry)


def find_model(name: str) -> Any:
    """Import it. A class, or a function without arguments, is called to make the model."""
    module_name, _, attribute = name.partition(":")
    found = import_module(module_name.removesuffix(".py").replace("/", "."))
    for part in attribute.split("."):
        if not hasattr(found, part):
            raise InputError(
                f"{module_name}: {unknown('name', part, [each for each in dir(found) if each[0] != '_'])}"
            )
        found = getattr(found, part)
    model: Any = found
    if inspect.isclass(model) or (inspect.isfunction(model) and not inspect.signature(model).parameters):
        model = model()
    if not (hasattr(model, "predict") or callable(model)):
        raise InputError(
            f"{name} is a {type(model).__name__}. Name a scikit-learn estimator or a predict function."
        )
    return model
