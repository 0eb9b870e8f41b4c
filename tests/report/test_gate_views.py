"""A gate's page, terminal summary and Markdown say a cause once, and do not bury a warning."""

import pytest

from voxeval.findings import Finding, Place
from voxeval.gate.summary import Run, terminal_lines, write_report
from voxeval.gate.verdicts import Verdict

EMPTY = Finding("invalid-value", "error", "The cell is empty.", "Fill it in.", Place("out.csv", 4, "label"))
DOUBT = Finding("too-few-to-tell", "warning", "Three groups cannot tell.")


def view(kind, folder, **verdicts):
    run = Run(
        [{"gate": "words", "rule": rule, **each.to_dict()} for rule, each in verdicts.items()], [], True
    )
    if kind == "terminal":
        return "\n".join(line for line, _ in terminal_lines(run))
    write_report(folder / f"gate.{kind}", run)
    return (folder / f"gate.{kind}").read_text(encoding="utf-8").rpartition("</head>")[2]


@pytest.mark.parametrize("rules", [["stopped1"], ["stopped1", "stopped2", "stopped3"]])
@pytest.mark.parametrize("kind", ["terminal", "html", "md"])
def test_what_stopped_the_rules_comes_first_and_once_with_its_place(tmp_path, kind, rules):
    stopped = dict.fromkeys(rules, Verdict("could not be checked", (EMPTY,)))
    text = view(kind, tmp_path, sound=Verdict("all is well"), **stopped)
    if kind == "html":
        banner, _, text = text.partition("</header>")
        assert "Failed: words::stopped1" in banner
    for once in ("out.csv, row 4", EMPTY.message, EMPTY.remedy, *rules):
        assert text.count(once) == 1
        assert text.index(once) < text.index("all is well")
    assert text.count("could not be checked") == (kind != "terminal")


def test_a_pass_with_a_warning_opens_with_it(tmp_path):
    verdicts = {"first": Verdict("all is well"), "second": Verdict("it fell", (DOUBT,))}
    page = view("html", tmp_path, **verdicts)
    assert 'class="verdict warning"' in page
    assert (
        page.index("The gate passed, with 1 warning") < page.index(DOUBT.message) < page.index("all is well")
    )
    assert "passed: 2 passed, with 1 warning" in view("md", tmp_path, **verdicts)
    assert 'class="verdict good"' in view("html", tmp_path, first=verdicts["first"])
