"""The pytest plugin. Every pytest run loads this module, so it imports next to nothing."""

import os
import warnings
from collections.abc import Callable, Generator
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, cast

import pytest

from voxeval.errors import InputError
from voxeval.gate.marks import FILE_NAME, GATE_FILE, VERDICTS
from voxeval.gate.searching import folders_under, shown_path

if TYPE_CHECKING:
    from voxeval.gate.summary import Run

_MOST_FOLDERS = 300  # to look through for gates that a run left out
KINDS = "schema leakage shortcuts audit check null limit class slice support regression stress".split()  # noqa: SIM905


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("voxeval")
    group.addoption(
        "--voxeval-update",
        action="store_true",
        help="Write the gates' baselines from the current predictions.",
    )
    group.addoption(
        "--voxeval-against",
        metavar="REF",
        help="Also compare with the baselines as they are at this git ref, such as origin/main.",
    )
    group.addoption(
        "--voxeval-report", action="append", default=[], metavar="FILE",
        help="Write the verdicts to an .html page, a .json file, or a .md summary for a pull request. Repeatable.",
    )  # fmt: skip


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("voxeval_update") and config.getoption("voxeval_against") is not None:
        raise pytest.UsageError(
            "Give either --voxeval-update or --voxeval-against. Update first, and then compare."
        )
    config.addinivalue_line("markers", "voxeval: any rule of a voxeval gate")
    for kind in KINDS:
        config.addinivalue_line("markers", f"voxeval_{kind}: a {kind} rule of a voxeval gate")
    # With testpaths set, plain pytest would never visit the file at the root, and pass without the gate.
    file = config.rootpath / FILE_NAME
    if config.args_source == pytest.Config.ArgsSource.TESTPATHS and file.is_file():
        config.args.append(str(file))
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Gatherer(config), "voxeval-gatherer")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name != FILE_NAME:
        return None
    return cast(pytest.Collector, _collection().GateFile.from_parent(parent, path=file_path))


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> pytest.Collector | None:
    if type(obj) is not FunctionType or not hasattr(obj, GATE_FILE):
        return None
    node = _collection().GateTest.from_parent(collector, name=name, file=getattr(obj, GATE_FILE))
    return cast(pytest.Collector, node)


def _collection() -> Any:
    from voxeval.runtime import seldom_collecting

    # A library may warn as it is imported.
    with warnings.catch_warnings(action="default"), seldom_collecting():
        from voxeval.gate import collection
    return collection


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if report.failed and type(collector).__module__ == "voxeval.gate.collection":
        report.voxeval = [_broken(report, "configuration")]  # type: ignore[attr-defined]
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    verdicts = item.stash.get(VERDICTS, []) if report.when == "call" else []
    is_gate = "voxeval_gate" in getattr(item, "fixturenames", ()) or item.get_closest_marker("voxeval")
    if report.failed and is_gate and all(verdict["outcome"] != "failed" for verdict in verdicts):
        verdicts = [*verdicts, _broken(report, "test")]
    if verdicts:
        report.voxeval = verdicts  # type: ignore[attr-defined]  # xdist passes attributes on
    return report


def _broken(report: pytest.TestReport | pytest.CollectReport, rule: str) -> dict[str, Any]:
    """Make the verdict on a gate that failed outside its rules."""
    from voxeval.gate.verdicts import Verdict

    error = InputError(getattr(getattr(report.longrepr, "reprcrash", None), "message", report.longreprtext))
    return {"gate": report.nodeid, "rule": rule, "position": -1, **Verdict.of_error(error).to_dict()}


@pytest.fixture
def voxeval_gate(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Like ``voxeval.testing.assert_gate``, but it obeys voxeval's options of pytest, and adds to the summary."""
    _collection()
    from voxeval.gate.asserting import gate_for

    return gate_for(request)


class _Gatherer:
    """Collects the verdicts in the main process, and shows them at the end."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.verdicts: list[dict[str, Any]] = []
        self.run: Run | None = None
        self.is_complete = True
        self.scratch: Any = None
        self.files = [config.invocation_params.dir / name for name in config.getoption("voxeval_report")]
        for file in self.files:
            from voxeval.gate.summary import check_report

            try:
                check_report(file)
            except (InputError, OSError) as error:
                raise pytest.UsageError(f"--voxeval-report: {error}") from None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Give xdist's workers a folder in which to share each gate's verdicts."""
        from tempfile import TemporaryDirectory

        if self.scratch is None:
            self.scratch = TemporaryDirectory(prefix="voxeval-")
            node.config.add_cleanup(self.scratch.cleanup)
        node.workerinput["voxeval_scratch"] = self.scratch.name

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for verdict in getattr(report, "voxeval", ()):
            from voxeval.gate.junit import add_to_suite

            self.verdicts.append(verdict)
            add_to_suite(self.config, verdict)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.verdicts += getattr(report, "voxeval", ())
        self.is_complete &= not report.failed

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        config = session.config
        if config.getoption("collectonly"):
            return
        folders = folders_under(config.rootpath, _MOST_FOLDERS, config.getini("norecursedirs"))
        found = [
            shown_path(each / FILE_NAME, config.rootpath)
            for each in folders
            if os.path.isfile(each / FILE_NAME)
        ]
        if not (found or self.verdicts or self.files):
            return
        from voxeval.gate.summary import Run, write_report

        self.verdicts.sort(key=lambda verdict: (verdict["gate"], verdict["position"]))
        ended = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        self.run = Run.of(self.verdicts, found, ended=ended and self.is_complete)
        for file in self.files:
            write_report(file, self.run)
        if self.files and not self.run.judged_any and not config.getoption("voxeval_update"):
            self.run.left_out.append("A gate report was asked for, but no rule ran.")
            session.exitstatus = exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.run is not None:
            from voxeval.gate.summary import terminal_lines

            terminalreporter.section("voxeval")
            for line, style in terminal_lines(self.run):
                terminalreporter.line(line, **{style: True})
