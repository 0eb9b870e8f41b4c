"""Time the code audit of folders against ``ast.parse`` of the same code.

Usage: python -m benchmarks code_audit FOLDER...
"""

import ast
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

from benchmarks.timing import duration, header, row
from voxeval.audit.code import audit_code
from voxeval.audit.source import find_files, read


def cpu_seconds(work, argument):
    start = time.process_time()
    work(argument)
    return time.process_time() - start


def parse(texts):
    """Each tree is dropped at once, which spares the garbage collector and makes the ratio a strict one."""
    with warnings.catch_warnings(action="ignore"):
        for text in texts:
            with suppress(SyntaxError, ValueError):
                ast.parse(text)


def main(folders):
    header("Folder", "Files", "Lines", "`ast.parse`", "Audit", "Ratio")
    for folder in folders:
        files = find_files([folder])
        texts = ["\n".join(block.lines) for file in files for block in read(file).blocks]
        parsing = min(cpu_seconds(parse, texts) for _ in range(3))
        auditing = min(cpu_seconds(audit_code, folder) for _ in range(2))
        lines = sum(text.count("\n") for text in texts)
        ratio = f"{auditing / parsing:.1f}"
        row(folder.name, f"{len(files):,}", f"{lines:,}", duration(parsing), duration(auditing), ratio)


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]] or sys.exit(__doc__))
