"""The catalogue and the manual list every finding code, the manual every public name, and no others."""

import ast
import inspect
import re
import runpy
from pathlib import Path

import pytest

import voxeval
from voxeval.catalogue import (
    CODES,
    audit_code,
    audit_metric,
    audit_scores,
    corpus,
    gaps,
    gate,
    inputs,
    leakage,
    probes,
)
from voxeval.gate import config

SOURCE = Path(voxeval.__file__).parent
DOCS = Path(__file__).parents[2] / "docs"
MAKERS = {"Finding", "failing", "Fault", "fault", "Issue", "among", "issue", "_finding"}  # each takes a code
NOT_CODES = {
    *("same-file", "equal-features", "near-equal-features"),  # kinds of linked pair
    *("better-than-null", "leakage-audio", "audit-code"),  # a gate's rules
    *("not-checked", "not-judged", "not-analysed"),  # the endings in Finding.is_gap
}
NOT_CODES_OF_AUDITS = {
    *("batch-metric", "cut-off", "first-seen", "held-out", "train-mode"),  # what the code audit knows of data
    *("class-counts", "edge-cases", "input-forms", "inputs-unchanged", "many-rows", "score-ties"),  # checks
    *("class-figures", "logit-rows", "multi-hot", "one-hot", "score-rows"),  # forms of input
    *("from-one", "from-zero", "prediction-first", "truth-first"),  # calling conventions
    *("utf-8-sig", "voxeval-audit-baseline"),
}
COMPOSED = {"weighted-for-macro"}  # by an f-string
PIPELINE = [
    *(inputs.TABLES, inputs.AUDIO, inputs.PREDICTIONS, leakage.LEAKS, leakage.SPLITS),
    *(probes.SHORTCUTS, probes.STRESS, corpus.CODES, corpus.RATERS, gaps.CODES, gate.CODES),
]
references = runpy.run_path(str(DOCS / "theme" / "references.py"))


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def codes_in(source):
    """Find the codes of a module. If it passes one in a variable, each hyphenated word in it is taken for one."""
    nodes = list(ast.walk(ast.parse(source)))
    given = [
        argument
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in MAKERS
        for argument in [*node.args[:1], *(each.value for each in node.keywords if each.arg == "code")]
    ]
    codes = {each.value for each in given if isinstance(each, ast.Constant)}
    if not all(isinstance(each, ast.Constant) for each in given):
        words = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
        codes |= {word for word in words if re.fullmatch(r"[a-z]+(-[a-z]+)+", word)} - NOT_CODES
    return codes


def codes_under(*folders):
    files = [file for folder in folders for file in folder.rglob("*.py")]
    return {code for file in files for code in codes_in(file.read_text(encoding="utf-8"))}


def test_codes_are_found_however_they_are_passed():
    assert codes_in("Finding('a', 'error', 'b-c'); Verdict.failing(code='d-e')") == {"a", "d-e"}
    assert codes_in("code = 'a-b' if x else 'c-d'; Finding(code, 'error', '')") == {"a-b", "c-d"}


def test_the_catalogue_has_the_codes_of_the_source_once_each():
    packages = [
        each for each in SOURCE.iterdir() if each.is_dir() and each.name not in ("audit", "catalogue")
    ]
    codes = codes_under(*packages).union(*(codes_in(each.read_text("utf-8")) for each in SOURCE.glob("*.py")))
    assert sorted(code for table in PIPELINE for code in table) == sorted(codes)


@pytest.mark.parametrize(
    ("package", "codes"),
    [("code", audit_code.CODES), ("metric", audit_metric.CODES), ("scores", audit_scores.CODES)],
)
def test_the_catalogue_has_the_codes_of_each_audit(package, codes):
    """The audits hand codes from module to module, so each hyphenated word in them is taken for one."""
    files = set((SOURCE / "audit" / package).rglob("*.py")) - {SOURCE / "audit/code/rules.py"}  # a mere list
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]
    words = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    hyphenated = {word for word in words if re.fullmatch(r"[a-z]+(-[a-z0-9]+)+", word)}
    raised = (hyphenated | codes_under(SOURCE / "audit" / package)) - NOT_CODES_OF_AUDITS
    assert raised - set(codes) == set()
    assert set(codes) - words - COMPOSED == set()


def test_the_references_are_current():
    written = {file.name: file.read_text(encoding="utf-8") for file in (DOCS / "reference").iterdir()}
    pages = references["pages"]()
    stale = [name for name in pages.keys() | written.keys() if pages.get(name) != written.get(name)]
    assert stale == [], "Run: python docs/theme/references.py"


def test_the_reference_has_a_row_for_each_code():
    rows = re.findall(r"(?m)^\| `([a-z0-9-]+)` \| (?:Error|Warning|Note)", page("reference/findings.md"))
    assert set(rows) == set(CODES)


def test_the_reference_has_each_option_of_each_command():
    text, commands = page("reference/commands.md"), references["commands"]()
    assert re.findall(r"(?m)^## (voxeval .*)$", text) == list(commands)
    flags = {flag for each in commands.values() for option in each.params for flag in option.opts}
    assert {flag for flag in flags if flag.startswith("--")} <= set(re.findall(r"`(--[a-z-]+)[ `]", text))


def test_the_reference_has_a_row_for_each_key_of_a_gate():
    sections = [
        each for each in vars(config).values() if inspect.isclass(each) and issubclass(each, config.Section)
    ]
    keys = {field.alias or name for each in sections for name, field in each.model_fields.items()}
    assert set(re.findall(r"(?m)^\| `(\w+)` \|", page("reference/gate-keys.md"))) == keys - {"gates"}


def test_the_api_reference_has_every_public_name():
    names = set(voxeval.__all__) - {"audit"} | {f"audit.{name}" for name in voxeval.audit.__all__}
    files = [f"api/{file.name}" for file in (DOCS / "api").iterdir()]
    assert set(re.findall(r"(?m)^::: voxeval\.(\S+)$", "".join(map(page, files)))) == names
    assert set(re.findall(r"\]\((api/.+?)\)", page("api.md"))) == set(files)
    assert all(inspect.getdoc(getattr(voxeval, name)) for name in voxeval.__all__)
