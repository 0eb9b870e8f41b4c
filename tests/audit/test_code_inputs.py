"""Notebooks, broken and oversized input, suppression and the command line."""

import json

import pytest

from voxeval.audit import source
from voxeval.audit.code import audit_code, expressions

SWAPPED = "recall_score(model.predict(rows), classes)"


def notebook(folder, *cells, encoding="utf-8"):
    file = folder / "study.ipynb"
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    file.write_text(
        json.dumps({"cells": [{"cell_type": "markdown", "source": "# RAVDESS"}, *code]}), encoding
    )
    return file


def script(folder, text):
    file = folder / "study.py"
    file.write_text(text, encoding="utf-8")
    return file


def places(file, **options):
    return [(each.code, each.place.cell, each.place.line) for each in audit_code(file, **options).findings]


def test_magics_keep_line_numbers_and_a_broken_cell_is_listed(tmp_path):
    magics = f"%%time\n!pip install \\\n  x\nfiles = !ls\n% pylab inline\nnp.mean?\n%time {SWAPPED}"
    file = notebook(tmp_path, "%%bash\nls | wc", "x = 1\ndef (", magics, encoding="utf-8-sig")
    assert places(file) == [("swapped-arguments", 4, 7), ("not-analysed", 3, 2)]


def test_prose_can_name_the_corpus(tmp_path):
    assert places(notebook(tmp_path, "train_test_split(rows)")) == [("ungrouped-split", 2, 1)]


def test_a_notebook_of_format_3(tmp_path):
    file = tmp_path / "old.ipynb"
    cells = [{"cell_type": "code", "input": ["print 'Recall', ", SWAPPED]}]
    file.write_text(json.dumps({"worksheets": [{"cells": cells}]}))
    assert places(file) == [("swapped-arguments", 1, 1)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ipynb", b"{"),
        ("a.ipynb", b"[1]"),
        ("a.ipynb", b'{"cells": [7]}'),
        ("a.ipynb", b'{"cells": [], "metadata": {"kernelspec": {"language": "R"}}}'),
        ("a.py", b"x = '\xff'"),
        ("a.py", b"x = 1\0"),
        ("a.py", b"x = " + b"(" * 500 + b")" * 500),
        ("a.py", b"x = a" + b" + a" * 900),
        ("a.py", b"#" * (source.MOST_CODE + 1)),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_what_cannot_be_analysed_is_listed_whatever_is_selected(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [code for code, *_ in places(tmp_path, select="tuned-on-test")] == ["not-analysed"]


def test_work_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(expressions, "MOST_STEPS", 50)
    assert [code for code, *_ in places(script(tmp_path, "x = 1\n" * 99))] == ["not-analysed"]


def test_recursion_and_cycles_end(tmp_path):
    doubling = "".join(f"def f{n}(x):\n    return f{n + 1}(x), f{n + 1}(x), f0(x)\n" for n in range(40))
    file = script(tmp_path, f"{SWAPPED}\nloop = []\nloop.append(loop)\n{doubling}train = f0(loop)\n")
    assert places(file) == [("swapped-arguments", None, 1)]


def test_the_code_is_not_run(tmp_path):
    assert places(script(tmp_path, f"open({str(tmp_path / 'ran')!r}, 'w')")) == []
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "silenced"),
    [
        (f"{SWAPPED}  # voxeval: ignore[auc-from-labels, swapped-arguments]", True),
        (f"# voxeval: ignore\n{SWAPPED}", True),
        (f"{SWAPPED}  # voxeval: ignore[auc-from-labels]", False),
        (f"x = 1  # voxeval: ignore\n{SWAPPED}", False),
    ],
)
def test_suppression(tmp_path, text, silenced):
    result = audit_code(script(tmp_path, text))
    assert len(result.suppressed) == silenced
    assert len(result.findings) == (not silenced)


def test_the_terminal_shows_the_trail_as_text(cli, tmp_path):
    status, out, _ = cli("audit", "code", script(tmp_path, f"{SWAPPED}  # [red]\x1b"))
    assert status == 1
    assert f"line 1: {SWAPPED}  # [red]\\x1b" in out
    assert "1 fault found in 1 file." in out


def test_json_and_sarif(cli, tmp_path):
    file = notebook(tmp_path, f"\n{SWAPPED}")
    status, out, _ = cli("audit", "code", file, "--json", "--sarif", tmp_path / "out.sarif")
    (finding,) = json.loads(out)["findings"]
    assert status == 1
    assert finding["file"] == file.as_posix()
    assert finding["cell"] == 2
    assert finding["line"] == 2
    (result,) = json.loads((tmp_path / "out.sarif").read_text(encoding="utf-8"))["runs"][0]["results"]
    assert result["ruleId"] == "swapped-arguments"
    assert result["locations"][0]["logicalLocations"] == [{"name": "cell 2, line 2"}]


def test_an_ignored_code_does_not_fail_the_run(cli, tmp_path):
    assert cli("audit", "code", script(tmp_path, SWAPPED), "--ignore", "swapped-arguments")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study.py", "--select", "tuned-on-tset"], "Did you mean 'tuned-on-test'?"),
        (["missing.py"], "no such file"),
        (["empty"], "no .py or .ipynb file"),
        (["study.py", "--sarif", "study.py"], "did not write it"),
        (["study.py", "--sarif", "empty"], "is a folder"),
    ],
)
def test_unusable_input(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    script(tmp_path, SWAPPED)
    (tmp_path / "empty").mkdir()
    status, _, err = cli("audit", "code", *arguments)
    assert status == 2
    assert message in err
