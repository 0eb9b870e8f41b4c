"""Let a user's own model travel to workers that cannot import its modules."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cloudpickle

from voxeval.errors import InputError, option
from voxeval.importing import modules_in


@contextmanager
def pickled_by_value(folder: Path) -> Iterator[None]:
    """Meanwhile, the functions and classes of the modules in this folder are pickled with their code."""
    modules = [sys.modules[name] for name in modules_in(folder) - cloudpickle.list_registry_pickle_by_value()]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def check_sendable(model: object, name: str) -> None:
    try:
        cloudpickle.dumps(model)
    except Exception as error:
        raise InputError(
            f"{name} cannot be sent to the cluster ({error}). Let it load what cannot be pickled when it is "
            f"first called, or leave {option('scheduler')} out."
        ) from None
