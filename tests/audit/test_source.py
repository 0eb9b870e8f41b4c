"""Both audits read the same files, and reading them changes no function's meaning."""

import json

import pytest

from voxeval.audit import source
from voxeval.audit.code import audit_code
from voxeval.audit.metric import load_function
from voxeval.errors import InputError

CODE = "def f():\n    return 'é'\n\ndef report():\n    recall_score(model.predict(rows), classes)\n"
MAGICS = "%%time\n!pip install \\\n  x\nfiles = !ls\n% pylab inline\nnp.mean?\ncd /data\n!echo it's (\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def written(folder, name, text, encoding="utf-8"):
    file = folder / name
    file.write_bytes(text.encode(encoding))
    return file


def codes(file):
    return [finding.code for finding in audit_code(file).findings]


READABLE = {
    "format 4": ("a.ipynb", notebook(CODE)),
    "format 3": ("a.ipynb", json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": CODE}]}]})),
    "capital suffix": ("a.IPYNB", notebook(CODE)),
    "UTF-16 notebook": ("a.ipynb", notebook(CODE), "utf-16"),
    "magics in a cell": ("a.ipynb", notebook(MAGICS + CODE)),
    "shell cell": ("a.ipynb", notebook(CODE, "%%bash\ndef f(): pass")),
    "magics in a script": ("a.py", MAGICS + CODE),
    "byte order mark": ("a.py", CODE, "utf-8-sig"),
    "declared encoding": ("a.py", f"# coding: latin-1\n{CODE}", "latin-1"),
    "Windows line ends": ("a.py", (MAGICS + CODE).replace("\n", "\r\n")),
}
UNREADABLE = {
    "no such format": ("a.ipynb", "[]"),
    "not JSON": ("a.ipynb", "{"),
    "not Python": ("a.ipynb", '{"cells": [], "metadata": {"kernelspec": {"language": "R"}}}'),
    "undeclared encoding": ("a.py", CODE, "latin-1"),
    "too long": ("a.py", CODE + "#" * source.MOST_CODE),
    "syntax error": ("a.py", f"%pylab\n{CODE}x = ("),
}


@pytest.mark.parametrize("kind", READABLE)
def test_both_audits_read(tmp_path, kind):
    file = written(tmp_path, *READABLE[kind])
    assert codes(file) == ["swapped-arguments"]
    assert load_function(f"{file}:f")() == "é"


@pytest.mark.parametrize("kind", UNREADABLE)
def test_both_audits_refuse(tmp_path, kind):
    file = written(tmp_path, *UNREADABLE[kind])
    assert codes(file) == ["not-analysed"]
    with pytest.raises(InputError, match=r"cannot be read|does not parse"):
        load_function(f"{file}:f")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return (n\n    % 2)", 1),
        ("return (9\n    % n)", 2),
        ("return 9 \\\n    %n", 2),
        ("time = 4\n    return (n\n    %time + 1)", 4),
        ("return '''\n!ls\n%time x\n%%a\n  \n\tcd /b\nwhy?'''", "\n!ls\n%time x\n%%a\n  \n\tcd /b\nwhy?"),
        ("ls = 14\n    ls /= n\n    ls -= (\n    1)\n    return ls", 1),
        ("# it's (\n    %time n += 1\n    m = %time n + 1\n    return m", 9),
    ],
)
def test_a_function_beside_magics_keeps_its_meaning(tmp_path, body, expected):
    file = written(tmp_path, "a.py", f"%pylab\ndef f(n):\n    {body}\n!ls\n")
    assert load_function(f"{file}:f")(7) == expected


def test_an_indented_cell_keeps_its_strings(tmp_path):
    file = written(tmp_path, "a.ipynb", notebook("  def f():\n    return '''\n  a'''"))
    assert load_function(f"{file}:f")() == "\n  a"


def test_python_2_is_analysed_but_never_run(tmp_path):
    file = written(tmp_path, "a.py", f"print 1 / 2\n{CODE}")
    assert codes(file) == ["swapped-arguments"]
    with pytest.raises(InputError, match="line 1 does not parse"):
        load_function(f"{file}:f")


def test_a_skipped_cell_is_named_when_the_function_is_missing(tmp_path):
    file = written(tmp_path, "a.ipynb", notebook("x = 1", "\ndef f(:"))
    with pytest.raises(InputError, match="#cell-2, line 2 does not parse"):
        load_function(f"{file}:f")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.py cannot be read"):
        load_function(f"{tmp_path / 'a.py'}:f")
