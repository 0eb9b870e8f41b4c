"""Find where a repository runs pytest, and make sure that those runs reach the gate."""

import configparser
import glob
import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from voxeval.findings import Finding
from voxeval.gate.marks import FILE_NAME
from voxeval.gate.searching import shown_path
from voxeval.storage import relative_path

_SETTINGS = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
_SCRIPTS = (
    *(
        ".github/workflows/*.y*ml",
        ".gitlab-ci.yml",
        ".circleci/config.yml",
        "azure-pipelines.yml",
        "Jenkinsfile",
    ),
    *(
        "[Mm]akefile",
        "[Jj]ustfile",
        "Taskfile.yml",
        "tox.ini",
        "noxfile.py",
        "pyproject.toml",
        "*.sh",
        "scripts/*.sh",
    ),
)
_TAKES_A_PATH = re.compile(
    r"--?(cov|ignore|ignore-glob|deselect|rootdir|basetemp|confcutdir|c|k|m|p)[ =]+\S+"
)
_SELECTION = re.compile(r"""(?<!\S)-[mk] *(?!["']?not )(?:"[^"]+"|'[^']+'|\w+)""")
_TEST = """\
\"\"\"Runs the model gate in {gates} with the tests of this folder.\"\"\"

from voxeval.testing import gate_test

test_model_gate = gate_test(__file__, {path})
"""


def repository_root() -> Path:
    here = Path.cwd()
    folders = [here, *here.parents]
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    return top or next((folder for folder in folders if _settings(folder)), here)


def gate_tests(file: Path, repository: Path) -> tuple[dict[Path, str], list[Finding]]:
    """Return the test modules to write, by path, and the commands that no such module can help."""
    file, tests, findings = file.resolve(), dict[Path, str](), []
    for root in dict.fromkeys([repository, file.parent]):
        settings = _settings(root)
        for source, command in _commands(root, settings):
            words = _words(command)
            if (selection := _SELECTION.search(command)) and "voxeval" not in selection[0]:
                message = (
                    f"{source} selects tests with {selection[0].strip()}, so it will leave the gate out."
                )
                findings.append(
                    Finding("gate-not-run", "warning", message, "Add 'or voxeval' to that expression.")
                )
            targets = [each.resolve() for word in words for each in _targets(root, word)]
            if not targets or any(
                each.is_relative_to(target) for each in (file, *tests) for target in targets
            ):
                continue
            if folder := next((target for target in targets if target.is_dir()), None):
                path = json.dumps(relative_path(file, folder), ensure_ascii=False)
                module = _free_name(folder, _words(settings.get("python_files", "")), [*tests])
                tests[module] = _TEST.format(gates=file.name, path=path)
            else:
                message = f"{source} runs pytest on single files, so it will leave the gate out."
                remedy = f"Add {shown_path(file, root)} to that command."
                findings.append(Finding("gate-not-run", "warning", message, remedy))
    return {Path(relative_path(module)): text for module, text in tests.items()}, findings


def _settings(folder: Path) -> dict[str, Any]:
    """Read pytest's settings from the first file that has some."""
    for name in _SETTINGS:
        with suppress(OSError, ValueError, KeyError, configparser.Error):
            text = (folder / name).read_text(encoding="utf-8-sig")
            if name.endswith(".toml"):
                content = tomllib.loads(text)
                section = content.get("tool", content)["pytest"]
                return dict(section.get("ini_options", section))
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(text)
            return dict(parser["tool:pytest" if name == "setup.cfg" else "pytest"])
    return {}


def _commands(root: Path, settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each way in which pytest is run here: where it is written, and its arguments."""
    for file in (file for pattern in _SCRIPTS for file in sorted(root.glob(pattern)) if file.is_file()):
        text = file.read_text(encoding="utf-8", errors="replace").replace("\\\n", " ")
        variables = dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)$", text))
        for name, value in variables.items():
            text = text.replace(f"$({name})", value).replace(f"${{{name}}}", value)
        for arguments in re.findall(r"(?<![\w.-])pytest[\"',]*[ \t]+([^\n;&|#]*)", text):
            yield shown_path(file, root), arguments
    for key in ("addopts", "testpaths"):
        given = settings.get(key, "")
        yield key, given if isinstance(given, str) else " ".join(given)
    yield from (("by hand", name) for name in ("tests", "test"))


def _words(given: str | list[str]) -> list[str]:
    text = given if isinstance(given, str) else " ".join(given)
    return re.findall(r"[^\s\"',(){}]+", _TAKES_A_PATH.sub("", text).replace("posargs:", ""))


def _targets(root: Path, word: str) -> list[Path]:
    path = word.partition("::")[0]
    if path.startswith(("-", "/")) or not path:
        return []
    found = (root / name for name in sorted(glob.glob(path, root_dir=root)))
    return [each for each in found if each.is_dir() or each.suffix == ".py" or each.name == FILE_NAME]


def _free_name(folder: Path, patterns: list[str], taken: list[Path]) -> Path:
    """Name a module that pytest collects. Two of one name would clash, even in different folders."""
    pattern = next((each for each in patterns if each.count("*") == 1 and "/" not in each), "test_*.py")
    names = (pattern.replace("*", f"model_gate_{number}".removesuffix("_1")) for number in count(1))
    return folder / next(
        name for name in names if not (folder / name).exists() and all(each.name != name for each in taken)
    )
