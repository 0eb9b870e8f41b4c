"""Audit a set of files, each as a program that may import the others or read what they write."""

import gc
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from voxeval.audit.code.baseline import new_and_known, write_baseline
from voxeval.audit.code.clues import Clues
from voxeval.audit.code.interpreter import Interpreter
from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.modules import Modules
from voxeval.audit.code.reach import Reach, code_of, is_a_unit_test
from voxeval.audit.code.rules import RULES
from voxeval.audit.code.values import computed, lineage
from voxeval.audit.code.verdicts import conclude
from voxeval.audit.source import SourceFile, find_files, read
from voxeval.errors import InputError, listing, option, refuse_unknown
from voxeval.findings import Finding, Place, Result, worst_first

_OF_THE_DATA = ("ungrouped-split", "augment-before-split", "tuned-on-test")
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
        raise InputError(f"There is no baseline to update. Name its file with {option('baseline')}.")
    wanted = ((_codes(select) or set(RULES)) | {"not-analysed"}) - _codes(ignore)
    with _long_lived(lambda: [read(file, python2=True) for file in find_files(map(Path, paths))]) as sources:
        project = _Project(sources)
        # Several programs may reach one line, and the gravest reading of it counts.
        mildest_first = reversed(worst_first(project.findings()))
    found = {(each.code, each.place): each for each in mildest_first if each.code in wanted}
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
    return CodeAudit(
        tuple(project.sources), *map(worst_first, (_one_for_each_cause(reported), suppressed, known))
    )


def _one_for_each_cause(findings: Iterable[Finding]) -> list[Finding]:
    """Faults of one kind whose trails start at one line are one finding, which names the other places."""
    by_cause: dict[object, list[Finding]] = {}
    for finding in findings:
        starts = finding.evidence["trail"][:1] if finding.code in _OF_THE_DATA else []
        by_cause.setdefault((finding.code, finding.severity, str(starts or finding.place)), []).append(
            finding
        )
    merged = []
    for first, *others in by_cause.values():
        if places := [str(each.place) for each in others]:
            message = f"The same happens at {listing(places, 3)}."
            first = replace(
                first, remedy=f"{first.remedy} {message}", evidence={**first.evidence, "also_at": places}
            )
        merged.append(first)
    return merged


@contextmanager
def _long_lived(parse: Callable[[], list[SourceFile]]) -> Iterator[list[SourceFile]]:
    """Hide the syntax trees from Python's garbage collector, which would walk them again and again."""
    if not gc.isenabled() or gc.get_freeze_count():  # the caller manages the collector
        yield parse()
        return
    gc.disable()
    try:
        sources = parse()
        gc.freeze()
        yield sources
    finally:
        gc.unfreeze()
        gc.enable()


def _listed(codes: str) -> list[str]:
    return codes.replace(",", " ").split()


def _codes(given: str | Iterable[str]) -> set[str]:
    codes = _listed(given if isinstance(given, str) else ",".join(given))
    refuse_unknown("finding code", codes, RULES)
    return set(codes)


class _Project:
    def __init__(self, sources: list[SourceFile]) -> None:
        self.sources = {source.path.as_posix(): source for source in sources}
        self.modules = Modules(sources)
        self.reach = Reach(sources)
        self.clues = Clues(self.sources)

    def findings(self) -> list[Finding]:
        rule = RULES["not-analysed"]
        found = []
        for source in self.sources.values():
            for place, reason in source.gaps:
                message = f"The {'cell' if place.cell else 'file'} {reason}."
                found.append(Finding("not-analysed", rule.severity, message, rule.remedy, place))
        programs = [
            each for each in self.sources.values() if each.blocks and self.reach.may_evaluate(code_of(each))
        ]
        tests = [each.path.as_posix() for each in programs if is_a_unit_test(each)]
        if tests:
            message = f"Unit tests are not judged: {listing(tests, limit=3)}."
            remedy = "If one reports a result, give it a name and a folder that are not those of tests."
            found.append(
                Finding("not-analysed", "info", message, remedy, Place(file=tests[0]), {"files": tests})
            )
        ledgers = {
            each: self._follow(each, Ledger()) for each in programs if each.path.as_posix() not in tests
        }
        writers: dict[str, list[SourceFile]] = {}
        for source, ledger in ledgers.items():
            for name in ledger.written:
                writers.setdefault(name, []).append(source)
        for source, ledger in ledgers.items():
            # A file name that several programs write says nothing about which of them was read.
            inputs = {name: writers[name][0] for name in ledger.read if len(writers.get(name, ())) == 1}
            inputs = {name: writer for name, writer in inputs.items() if writer is not source}
            if inputs:
                written = {name: ledgers[writer].written[name] for name, writer in inputs.items()}
                rows = lineage(computed(written.values()).facts.rows)
                splits = [
                    split for writer in dict.fromkeys(inputs.values()) for split in ledgers[writer].splits
                ]
                splits = [split for split in splits if not rows.isdisjoint(split.sides)]
                ledger = self._follow(source, Ledger(written=written, splits=splits))
            found += ledger.faults.values()
        # One program may know the groups of the data that another gives to the same split.
        judged = {each.place for each in found if each.code == "ungrouped-split"}
        return [each for each in found if each.code != "split-not-judged" or each.place not in judged]

    def _follow(self, source: SourceFile, ledger: Ledger) -> Ledger:
        Interpreter(source, ledger, self.modules, self.reach).run()
        conclude(ledger, self.clues)
        gc.collect(0)  # only what this program has left behind
        return ledger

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
