"""The pytest plugin. Every pytest run loads this module, so it imports next to nothing."""

from pathlib import Path

import pytest

FILE_NAME = "voxeval.toml"


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "voxeval: a rule of a voxeval gate")
    # With testpaths set, plain pytest would never visit the file at the root, and pass without the gate.
    file = config.rootpath / FILE_NAME
    if config.args_source == pytest.Config.ArgsSource.TESTPATHS and file.is_file():
        config.args.append(str(file))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name != FILE_NAME:
        return None
    from voxeval.gate.collection import GateFile

    return GateFile.from_parent(parent, path=file_path)
