"""A GitHub Actions workflow that runs the gate on each pull request."""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from voxeval.errors import listing, option
from voxeval.findings import Finding
from voxeval.gate.config import read_gates
from voxeval.storage import relative_path
from voxeval.version import __version__

SERVICES = ("github",)
_FILE = ".github/workflows/model-gate.yml"
_WORKFLOW = """\
name: Model gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # so that the base branch is there to compare with
          lfs: true
      - uses: actions/setup-python@v5
        with:
          python-version: "{python}"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/voxeval
          key: voxeval-${{{{ github.run_id }}}}-${{{{ github.run_attempt }}}}
          restore-keys: voxeval-
      - name: Install
        run: {install}
{predict}      - name: Run the gate
        run: >-
          python -m pytest {gates} --voxeval-against "origin/$BASE"
          --voxeval-report=voxeval-gate.md --voxeval-report=voxeval-gate.html
        env:
          BASE: ${{{{ github.base_ref }}}}
      - name: Fill the summary
        if: always() && hashFiles('voxeval-gate.md') != ''
        run: cat voxeval-gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always() && hashFiles('voxeval-gate.html') != ''
        with:
          name: voxeval-gate
          path: voxeval-gate.html
"""
_PREDICT = """\
      - name: Make the predictions
        working-directory: {folder}
        run: {command}
"""


def workflow_file(repository: Path) -> Path:
    return Path(relative_path(repository / _FILE))


def workflow(gates: Path, repository: Path, command: str | None) -> tuple[str, list[Finding]]:
    """``command`` makes the predictions, in the folder of the ``gates``. The findings say what a runner will lack."""
    folder, (source, is_reachable) = gates.resolve().parent, _installed_from(repository)
    listed = (each / "requirements.txt" for each in dict.fromkeys([repository, folder]))
    needs = [word for file in listed if file.is_file() for word in ("-r", relative_path(file, repository))]
    step = {"folder": _scalar(relative_path(folder, repository)), "command": _scalar(command or "")}
    text = _WORKFLOW.format(
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
        install=_scalar(shlex.join(["python", "-m", "pip", "install", *needs, source])),
        predict=_PREDICT.format(**step) if command else "",
        gates=shlex.quote(relative_path(gates, repository)),
    )
    findings = [] if command else list(_ignored_inputs(gates, repository))
    if not is_reachable:
        message = f"The workflow installs voxeval from {source}, which only this machine has."
        remedy = (
            "Put that wheel or folder in the repository, or name its git+https address in the step 'Install'."
        )
        findings.append(Finding("workflow-incomplete", "warning", message, remedy))
    return text, findings


def _scalar(text: str) -> str:
    """JSON's strings are YAML's too. Plain words need no quotes."""
    is_plain = re.fullmatch(r"[A-Za-z][\w./=-]*( [\w./=-]+)+", text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _installed_from(repository: Path) -> tuple[str, bool]:
    """Return what to give pip, by the record that installers keep (PEP 610), and whether another machine has it."""
    record = distribution("voxeval").read_text("direct_url.json")
    if record is None:
        return f"voxeval=={__version__}", True
    origin = json.loads(record)
    address = urlsplit(origin["url"])
    if not (address.username == "git" and address.password is None):  # a password or a token stays here
        address = address._replace(netloc=address.netloc.rpartition("@")[2])
    url, is_remote = address.geturl(), address.scheme != "file"
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    if is_remote or url != address.geturl():
        return f"voxeval @ {url}", is_remote
    path = Path(url2pathname(address.path))
    if path.is_relative_to(repository):
        return f"./{relative_path(path, repository)}", True
    return path.as_posix(), False


def _ignored_inputs(gates: Path, repository: Path) -> Iterator[Finding]:
    given = (
        each for gate in read_gates(gates).values() for each in (gate.predictions, gate.data, gate.train)
    )
    paths = [str(path) for each in given if each for path in (each if isinstance(each, list) else [each])]
    with suppress(FileNotFoundError):
        asked = subprocess.run(["git", "check-ignore", "--", *paths], capture_output=True, text=True)
        if ignored := asked.stdout.splitlines():
            message = f"git ignores {listing(ignored)}, so the workflow will not find what the gate reads."
            remedy = (
                f"Delete {workflow_file(repository)}, and give {option('ci_command', 'python train.py')} too."
            )
            yield Finding("workflow-incomplete", "warning", message, remedy)
