"""Audit a set of files, each as a program that may import the others or read what they write."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from voxeval.audit.code.baseline import new_and_known, write_baseline
from voxeval.audit.code.catalogue import RULES
from voxeval.audit.code.clues import group_clue
from voxeval.audit.code.interpreter import Interpreter
from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.values import Value
from voxeval.audit.code.verdicts import conclude
from voxeval.audit.source import Source, find_files, read
from voxeval.errors import InputError, refuse_unknown
from voxeval.findings import Finding, Result, worst_first

_SUPPRESSION = re.compile(r"#\s*voxeval:\s*ignore(?:\[([^\]]*)\]|(?![\w-]))")


@dataclass(frozen=True)
class CodeAudit(Result):
    """The result of :func:`audit_code`.

    Attributes
    ----------
    files : tuple of str
        The files that were audited.
    findings : tuple of Finding
        Worst first.
    suppressed : tuple of Finding
        Those silenced by a ``# voxeval: ignore`` comment.
    known : tuple of Finding
        Those that the baseline holds.
    """

    subject = "audit"

    files: tuple[str, ...]
    findings: tuple[Finding, ...]
    suppressed: tuple[Finding, ...]
    known: tuple[Finding, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "files": list(self.files),
            "findings": [finding.to_dict() for finding in self.findings],
            "suppressed": [finding.to_dict() for finding in self.suppressed],
            "known": [finding.to_dict() for finding in self.known],
        }


def audit_code(
    *paths: str | os.PathLike[str],
    select: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    baseline: str | os.PathLike[str] | None = None,
    update_baseline: bool = False,
) -> CodeAudit:
    """Find evaluation faults in scripts, notebooks and folders of them. The code is never run.

    Parameters
    ----------
    *paths : str or path-like
        .py files, .ipynb files, and folders to search for them.
    select : str or iterable of str, optional
        Keep only these codes of ``RULES``, and ``not-analysed``.
    ignore : str or iterable of str, optional
        Drop these codes.
    baseline : path, optional
        A file of known findings, which are then not reported.
    update_baseline : bool
        First write today's findings to that file.

    Returns
    -------
    CodeAudit
        The files and their findings.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "study.py").write_text("recall_score(model.predict(x), y)")
    ...     [finding.code for finding in audit_code(folder).findings]
    ['swapped-arguments']
    """
    if update_baseline and baseline is None:
        raise InputError("There is no baseline to update. Name its file with --baseline.")
    wanted = ((_codes(select) or set(RULES)) | {"not-analysed"}) - _codes(ignore)
    project = _Project([read(file, python2=True) for file in find_files(map(Path, paths))])
    found = {(each.code, each.place): each for each in project.findings() if each.code in wanted}
    if all(
        source.gaps and not any(block.body for block in source.blocks) for source in project.sources.values()
    ):
        # Nothing at all was read.
        found = {key: replace(each, severity="error") for key, each in found.items()}
    in_order = sorted(
        found.values(), key=lambda each: (each.place.file, each.place.cell or 0, each.place.line, each.code)
    )
    suppressed = [finding for finding in in_order if project.suppresses(finding)]
    reported = [finding for finding in in_order if not project.suppresses(finding)]
    known: list[Finding] = []
    if baseline is not None:
        if update_baseline:
            write_baseline(Path(baseline), reported, list(project.sources), wanted)
        reported, known = new_and_known(reported, Path(baseline))
    return CodeAudit(tuple(project.sources), *map(worst_first, (reported, suppressed, known)))


def _listed(codes: str) -> list[str]:
    return codes.replace(",", " ").split()


def _codes(given: str | Iterable[str]) -> set[str]:
    codes = _listed(given if isinstance(given, str) else ",".join(given))
    refuse_unknown("finding code", codes, RULES)
    return set(codes)


class _Project:
    def __init__(self, sources: list[Source]) -> None:
        self.sources = {source.path.as_posix(): source for source in sources}
        self.modules = {Path(os.path.abspath(each.path)): each for each in sources}

    def findings(self) -> list[Finding]:
        rule = RULES["not-analysed"]
        found = []
        for source in self.sources.values():
            for place, reason in source.gaps:
                message = f"The {'cell' if place.cell else 'file'} {reason}."
                found.append(Finding("not-analysed", rule.severity, message, rule.remedy, place))
        ledgers = {source: self._follow(source, {}, []) for source in self.sources.values() if source.blocks}
        writers: dict[str, list[Source]] = {}
        for source, ledger in ledgers.items():
            for name in ledger.written:
                writers.setdefault(name, []).append(source)
        for source, ledger in ledgers.items():
            # A file name that several programs write says nothing about which of them was read.
            inputs = {name: writers[name][0] for name in ledger.read if len(writers.get(name, ())) == 1}
            inputs = {name: writer for name, writer in inputs.items() if writer is not source}
            if inputs:
                written = {name: ledgers[writer].written[name] for name, writer in inputs.items()}
                ledger = self._follow(source, written, list(inputs.values()))
            found += ledger.faults.values()
        return found

    def _follow(self, source: Source, written: dict[str, Value], writers: list[Source]) -> Ledger:
        ledger = Ledger(written=written)
        interpreter = Interpreter(source, ledger, self._find_module)
        interpreter.run()
        conclude(ledger, group_clue([*interpreter.modules, *writers]) if ledger.random_splits else None)
        return ledger

    def _find_module(self, name: str, level: int, importer: str) -> Source | None:
        """Look beside the importing file, then in each folder above it."""
        folders = list(Path(os.path.abspath(importer)).parents)
        for folder in folders[level - 1 : level] if level else folders:
            stem = folder.joinpath(*name.split("."))
            for file in (Path(f"{stem}.py"), stem / "__init__.py"):
                if file in self.modules and self.modules[file] is not self.sources[importer]:
                    return self.modules[file]
        return None

    def suppresses(self, finding: Finding) -> bool:
        """Look for a comment on the finding's line, or alone on the line above."""
        place = finding.place
        line = place.line or 1
        for block in self.sources[place.file or ""].blocks:
            if block.cell == place.cell:
                above = block.text_of(line - 1).lstrip()
                text = f"{block.text_of(line)}\n{above if above.startswith('#') else ''}"
                comments = _SUPPRESSION.finditer(text)
                return any(match[1] is None or finding.code in _listed(match[1]) for match in comments)
        return False
