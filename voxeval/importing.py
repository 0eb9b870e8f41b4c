"""Import a team's own code as if no other team's were loaded, and report its failures as theirs."""

import importlib
import inspect
import multiprocessing
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from importlib.machinery import PathFinder
from inspect import Parameter, signature
from pathlib import Path
from traceback import extract_tb, format_exception_only, format_list
from typing import Any

from voxeval.errors import InputError, unknown

_OURS = (str(Path(__file__).parent), "<frozen", str(Path(inspect.getfile(importlib)).parent))


@contextmanager
def own_modules(folder: Path, kept: dict[str, Any] | None = None) -> Iterator[None]:
    """Look for modules in this folder first, and forget them afterwards.

    Two folders may then each have their own ``model.py``, with its own siblings. Installed libraries stay loaded.
    The team's modules are put aside in ``kept``, and are there again when it is next given.
    """
    kept = {} if kept is None else kept
    home, path_before = str(folder.resolve()), list(sys.path)
    hidden = _unload({name for name in _top_level_names() if _is_shadowed(name, home)})
    loaded_before = _top_level_names()
    _stop_joblibs_workers()
    sys.modules.update(kept)
    sys.path.insert(0, home)
    importlib.invalidate_caches()
    try:
        yield
    finally:
        # The team's code may have added folders of its own.
        own = {home, *(os.path.realpath(entry) for entry in sys.path if entry not in path_before)}
        kept |= _unload(
            {name for name in _top_level_names() - loaded_before if name in kept or _folders_of(name) & own}
        )
        sys.modules.update(hidden)
        sys.path[:] = path_before
        _stop_joblibs_workers()


def _stop_joblibs_workers() -> None:
    """A model may use them, and they would keep one team's modules for the next."""
    if (loky := sys.modules.get("joblib.externals.loky")) and multiprocessing.active_children():
        loky.get_reusable_executor().shutdown()


def _top_level_names() -> set[str]:
    return {name for name in list(sys.modules) if name.isidentifier()}


def _folders_of(name: str) -> set[str]:
    """Return the entries of the search path in which a loaded module was found."""
    attributes = getattr(sys.modules[name], "__dict__", {})
    places = attributes.get("__path__") or [attributes.get("__file__")]
    folders = {os.path.abspath(os.path.dirname(place)) for place in places if isinstance(place, str)}
    return set(map(_real_folder, folders))


_real_folder = lru_cache(256)(os.path.realpath)  # hundreds of modules share a few folders


def modules_in(folder: Path) -> set[str]:
    """Name the loaded modules and packages that are the team's own."""
    home = str(folder.resolve())
    names = _top_level_names() - {"__main__", "voxeval"}
    return {name for name in names if home in _folders_of(name) and sys.modules[name].__name__ == name}


def _is_shadowed(name: str, home: str) -> bool:
    """Tell whether a loaded module of this name could be mistaken for one of the team's own."""
    folders = _folders_of(name)
    if name in sys.stdlib_module_names or name in ("__main__", "voxeval") or home in folders:
        return False
    if (spec := PathFinder.find_spec(name, [home])) is not None:
        # As in Python itself, a plain folder does not take the place of a package.
        return spec.origin is not None or getattr(sys.modules[name], "__file__", None) is None
    if not folders or any(folder.endswith("-packages") for folder in folders):
        return False
    deeper = (f"{above}{name}{ending}" for above in ("*/", "*/*/") for ending in (".py", "/__init__.py"))
    return any(
        str(file) != getattr(sys.modules[name], "__file__", None)
        for pattern in deeper
        for file in Path(home).glob(pattern)
    )


def _unload(names: Collection[str]) -> dict[str, Any]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in names}


@contextmanager
def failing_as(name: str, kind: str = "model") -> Iterator[None]:
    """Turn a model's own exception into a message that shows its frames alone."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        frames = [
            frame for frame in extract_tb(error.__traceback__)[1:] if not frame.filename.startswith(_OURS)
        ]
        story = "".join([*format_list(frames[:8]), *format_exception_only(error)]).rstrip()
        raise InputError(f"The {kind} {name} failed.\n{story}") from None


def find(name: str) -> Any:
    """Return what ``module:name`` names."""
    module, _, attribute = name.partition(":")
    dotted = module.removesuffix(".py").replace("/", ".")
    try:
        found = importlib.import_module(dotted)
    except ModuleNotFoundError as error:
        if not f"{dotted}.".startswith(f"{error.name}."):
            raise
        raise InputError(f"{name}: {error}. Put it in {sys.path[0]}, or install it.") from None
    for part in attribute.split("."):
        if not hasattr(found, part):
            raise InputError(
                f"{module}: {unknown('name', part, [each for each in dir(found) if each[0] != '_'])}"
            )
        found = getattr(found, part)
    return found


def parameters_of(function: Any) -> Mapping[str, Parameter]:
    try:
        return signature(function).parameters
    except ValueError:  # a compiled function may have none to show
        return {}
