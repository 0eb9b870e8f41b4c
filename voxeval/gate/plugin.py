"""The pytest plugin. Every pytest run loads this module, so it imports next to nothing."""

from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest

from voxeval.errors import InputError

FILE_NAME = "voxeval.toml"
KINDS = ("schema", "leakage", "null", "limit", "class", "slice", "support", "regression")
VERDICTS = pytest.StashKey[list[dict[str, Any]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("voxeval")
    group.addoption(
        "--voxeval-update",
        action="store_true",
        help="Write the gates' baselines from the current predictions.",
    )
    group.addoption(
        "--voxeval-report", action="append", default=[], metavar="FILE",
        help="Write the verdicts to an .html page, a .json file, or a .md summary for a pull request. Repeatable.",
    )  # fmt: skip


def pytest_configure(config: pytest.Config) -> None:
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
    from voxeval.gate.collection import GateFile

    return GateFile.from_parent(parent, path=file_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call" and VERDICTS in item.stash:
        report.voxeval = item.stash[VERDICTS]  # type: ignore[attr-defined]  # xdist passes attributes on
    return report


@pytest.fixture
def voxeval_gate(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Like ``voxeval.testing.assert_gate``, but it obeys --voxeval-update and adds to the summary."""
    from voxeval.gate.asserting import gate_for

    return gate_for(request)


class _Gatherer:
    """Collects the verdicts in the main process, and shows them at the end."""

    def __init__(self, config: pytest.Config) -> None:
        self.verdicts: list[dict[str, Any]] = []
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
        self.verdicts += getattr(report, "voxeval", ())

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self.verdicts.sort(key=lambda verdict: (verdict["gate"], verdict["position"]))
        for file in self.files:
            from voxeval.gate.summary import write_report

            write_report(
                file, self.verdicts, complete=exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
            )

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.verdicts:
            from voxeval.gate.summary import terminal_lines

            terminalreporter.section("voxeval")
            for line, style in terminal_lines(self.verdicts):
                terminalreporter.line(line, **{style: True})
