"""Rules of the source itself."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import voxeval

SOURCE = Path(voxeval.__file__).parent
TEXTS = {file: file.read_text(encoding="utf-8") for file in SOURCE.rglob("*.py")}


def name_of(file):
    return ".".join(file.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")


def test_no_modules_import_each_other_in_a_circle():
    modules = {name_of(file): text for file, text in TEXTS.items()}
    graph = {}
    for name, text in modules.items():  # imports for types and in functions count too
        graph[name] = set()
        for module, names in re.findall(r"(?m)^ *from (voxeval[\w.]*) import (\([^)]*\)|.*)", text):
            inner = [
                f"{module}.{each}" for each in re.findall(r"(?<!as )\b(?!as\b)\w+", names.partition("#")[0])
            ]
            graph[name] |= {each if each in modules else module for each in inner}
    assert "voxeval.data.table" in graph["voxeval.data.loading"]
    TopologicalSorter(graph).prepare()  # it raises, and names the circle


def test_no_two_classes_share_a_name():
    names = Counter(name for text in TEXTS.values() for name in re.findall(r"(?m)^class (\w+)", text))
    assert names["Table"] == 1
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_tasks_ask_which_task_a_table_has():
    from voxeval.tasks import TASKS

    outside = [text for file, text in TEXTS.items() if "tasks" not in file.relative_to(SOURCE).parts]
    comparisons = [
        ast.unparse(node)
        for text in outside
        if "task" in text
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Compare)
    ]
    names = "|".join([*(name.upper() for name in TASKS), "DEFAULT_TASK", *(f"'{name}'" for name in TASKS)])
    assert any("task" in each for each in comparisons)
    assert [each for each in comparisons if re.search(r"\btask\b", each) and re.search(names, each)] == []
