"""The manual lists every finding code and every public name, and no others."""

import ast
import inspect
import re
from pathlib import Path

import voxeval
from voxeval.audit.code import RULES
from voxeval.audit.metric.remedies import REMEDIES
from voxeval.findings import ACCEPTABLE

SOURCE = Path(voxeval.__file__).parent
DOCS = Path(__file__).parents[2] / "docs"
MAKERS = {"Finding", "failing", "failure"}  # each takes the code first
NOT_CODES = {
    *("same-file", "equal-features", "near-equal-features"),  # kinds of linked pair
    *("better-than-null", "leakage-audio", "audit-code"),  # a gate's rules
    *("not-checked", "not-judged", "not-analysed"),  # the endings in Finding.is_gap
}


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def rows_of(name):
    return re.findall(r"(?m)^\| `([a-z0-9-]+)`[^|]*\|(.*)\|$", page(name))


def listed(name):
    return {code for code, _ in rows_of(name)}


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


def test_the_list_has_the_codes_of_the_source():
    packages = [each for each in SOURCE.iterdir() if each.is_dir() and each.name != "audit"]
    codes = codes_under(*packages).union(*(codes_in(each.read_text("utf-8")) for each in SOURCE.glob("*.py")))
    assert listed("findings.md") == codes
    assert set(ACCEPTABLE) <= codes


def test_each_code_is_listed_once_with_a_severity_a_meaning_and_a_remedy():
    rows = rows_of("findings.md")
    assert len(rows) == len(listed("findings.md"))
    assert [code for code, rest in rows if sum(bool(cell.strip()) for cell in rest.split("|")) != 3] == []


def test_each_audit_lists_its_codes():
    assert set(re.findall(r"(?m)^### `(.+)`$", page("audit-code.md"))) == set(RULES)
    checks = page("audit-metric.md").partition("## Finding codes")[2]
    assert set(re.findall(r"(?m)^\| `([a-z0-9-]+)` \|", checks)) == set(REMEDIES)
    assert listed("audit-scores.md") == codes_under(SOURCE / "audit" / "scores")


def test_the_api_reference_has_every_public_name():
    names = set(voxeval.__all__) - {"audit"} | {f"audit.{name}" for name in voxeval.audit.__all__}
    assert set(re.findall(r"(?m)^::: voxeval\.(\S+)$", page("api.md"))) == names
    assert all(inspect.getdoc(getattr(voxeval, name)) for name in voxeval.__all__)
