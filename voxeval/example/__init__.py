"""The tutorial's example project, which ``voxeval example`` writes."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from voxeval.errors import InputError
from voxeval.findings import Finding, Result
from voxeval.storage import check_output, write_text


@dataclass(frozen=True)
class Example(Result):
    written: tuple[Path, ...]
    findings: tuple[Finding, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"written": [str(file) for file in self.written], "findings": []}


def write_example(folder: Path) -> Example:
    """Write the training script into a new or empty folder."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the name of a new folder.")
    check_output(folder)
    texts = {
        folder / "train.py": files(__name__).joinpath("train.py").read_text(encoding="utf-8"),
        folder / "pytest.ini": "[pytest]\n",  # so that the settings of a project around it do not apply
        folder / ".gitignore": "out/\n",
    }
    for file, text in texts.items():
        write_text(file, text)
    return Example(tuple(texts))
