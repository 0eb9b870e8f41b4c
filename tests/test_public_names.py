"""The list of exports is whole and documented, and only a task knows its own metric."""

import ast
import inspect
import re
import subprocess
import sys
import typing
from pathlib import Path

import pytest

import voxeval

PACKAGES = [
    *(
        voxeval,
        voxeval.features,
        voxeval.metrics,
        voxeval.plots,
        voxeval.stats,
        voxeval.strategies,
        voxeval.testing,
    ),
    *(voxeval.audit.code, voxeval.audit.metric, voxeval.audit.scores),
]
PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name) for package in PACKAGES for name in package.__all__
}
FUNCTIONS = [name for name, each in PUBLIC.items() if inspect.isfunction(each)]
CLASSES = [name for name, each in PUBLIC.items() if inspect.isclass(each)]


@pytest.mark.slow
def test_packages_are_there_after_a_bare_import():
    code = "import voxeval as v; v.audit.code.audit_code, v.testing.assert_gate, v.plots.slices, v.features.register"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_lists_its_parameters_and_returns_public_types(name):
    function = PUBLIC[name]
    listed = " ".join(
        re.findall(r"(?m)^(\S.*?)(?: :|$)", inspect.getdoc(function).partition("Parameters\n---")[2])
    )
    names = set(inspect.signature(function).parameters) - {"options"}  # those may be listed one by one
    assert {each for each in names if not re.search(rf"\b{each}\b", listed)} == set()
    assert ">>>" in function.__doc__
    returned = inspect.signature(function).return_annotation
    for each in (returned, *typing.get_args(returned)):
        if inspect.isclass(each) and each.__module__.startswith("voxeval"):
            assert any(each is public for public in PUBLIC.values())


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_has_a_docstring_of_its_own(name):
    assert not PUBLIC[name].__doc__.startswith(f"{PUBLIC[name].__name__}(")


def test_code_above_the_tasks_does_not_name_accuracy():
    root, naming = Path(voxeval.__file__).parent, []
    for file in [*root.rglob("*.py"), *root.rglob("*.html")]:
        if re.match(
            "metrics|stats|tasks|(catalogue/)?audit|report/(audit_|html/templates/(classes|findings))|cli/audit|gate/demo",
            file.relative_to(root).as_posix(),
        ):
            continue
        text = file.read_text(encoding="utf-8")
        if file.suffix == ".py":
            text = re.sub(r'(?s)""".*?"""', "", ast.unparse(ast.parse(text)))
        naming += [file.name] if "accuracy" in text.lower() else []
    assert naming == []
