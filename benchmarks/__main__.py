"""List the benchmarks, or run one: python -m benchmarks [NAME [ARGS | --help]]"""

import ast
import runpy
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def docstring(file):
    """Read it without importing the file, which may need a peer library or start to measure."""
    return ast.get_docstring(ast.parse(file.read_text(encoding="utf-8"))) or ""


def scripts():
    """Find the files whose docstring gives their command. The others are what those and the tests import."""
    files = sorted(FOLDER.glob("*/*.py"))
    return {file.stem: file for file in files if f"python -m benchmarks {file.stem}" in docstring(file)}


def print_list(files):
    print("Usage: python -m benchmarks NAME [ARGS]. NAME --help gives the arguments.")
    width = max(map(len, files))
    for subject in sorted({file.parent for file in files.values()}):
        print(f"\n{docstring(subject / '__init__.py')}")
        for name, file in files.items():
            if file.parent == subject:
                print(f"  {name:{width}}  {docstring(file).splitlines()[0]}")


def main(name="--help", *arguments):
    files = scripts()
    if name in ("-h", "--help"):
        print_list(files)
    elif name not in files:
        sys.exit(f"There is no benchmark called {name!r}. `python -m benchmarks` lists them.")
    elif {"-h", "--help"} & set(arguments):
        print(docstring(files[name]))
    else:
        sys.argv[1:] = arguments
        # As the main module, so that a pool of processes can find the script's functions.
        runpy.run_module(f"benchmarks.{files[name].parent.name}.{name}", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
