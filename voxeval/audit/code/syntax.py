"""What the wording of a statement shows, apart from the values that flow through it."""

import ast
import re
from typing import Literal

from voxeval.audit.code.hints import words
from voxeval.audit.source import Block

Function = ast.FunctionDef | ast.AsyncFunctionDef

_SWITCH = re.compile(
    r"aug|train|test|val|mode|phase|split|transform|noise|mix|balanc|sampl|self\.|args|cfg|conf"
)
_CHANCE = re.compile(r"if\s+[\w.]*rand\w*\([^)]*\)\s*[<>]=?\s*[\d.]+\s*:")
_RECORD = re.compile(r"best|max|min|top|highest|lowest", re.IGNORECASE)
_FOLD_NUMBER = re.compile(r"(?:\b|_|\bk)fold(?:\(|=|[\"'\]]* *[=!]= *)(\w+)")
_SAVES = ("save", "save_weights", "state_dict", "save_pretrained", "dump")


def text_of(node: ast.stmt | ast.expr, block: Block) -> str:
    return "\n".join(block.lines[node.lineno - 1 : node.end_lineno])


def is_switch(line: str) -> bool:
    """Whether an ``if`` may turn augmentation on for some rows and off for others."""
    return bool(_SWITCH.search(line.lower())) and not _CHANCE.search(line) and "__name__" not in line


def runs_of(loop: ast.For | ast.AsyncFor, block: Block, *, is_folds: bool) -> Literal["", "folds", "seeds"]:
    """Say whether each pass of the loop is one run of the same experiment."""
    names = [each.id for each in ast.walk(loop.target) if isinstance(each, ast.Name)]
    said = set(words(" ".join(names)))
    text = text_of(loop, block)
    picks_a_fold = "fold" in text and not set(_FOLD_NUMBER.findall(text)).isdisjoint(names)
    if is_folds or "fold" in said or (picks_a_fold and "epoch" not in said):
        return "" if _takes_one_pass(loop.body) else "folds"
    if said & {"seed", "run", "repeat", "repetition"}:
        return "seeds"
    seeded = (
        re.findall(r"(?:random_state|seed)\s*[=(]\s*(\w+)", text)
        if "seed" in text or "_state" in text
        else ()
    )
    return "seeds" if set(seeded).intersection(names) else ""


def _takes_one_pass(body: list[ast.stmt]) -> bool:
    """Whether the loop may stop or skip, as one does that trains a single chosen fold."""
    return any(
        isinstance(each, ast.Break | ast.Continue)
        or (isinstance(each, ast.If) and _takes_one_pass(each.body))
        for each in body
    )


def keeps_a_record(statement: ast.stmt | None, rival: ast.expr) -> bool:
    """Whether a score is compared with the best so far, as in ``if score > best``."""
    is_flag = isinstance(statement, ast.Assign) and isinstance(
        statement.value, ast.Compare | ast.BoolOp | ast.IfExp
    )
    if not (isinstance(statement, ast.If) or is_flag) or isinstance(rival, ast.Constant):
        return False
    name = ast.unparse(rival)
    if _RECORD.search(name):
        return True
    for line in getattr(statement, "body", ()):
        if isinstance(line, ast.Assign) and name in map(ast.unparse, line.targets):
            return True
        if any(getattr(each, "attr", "") in _SAVES for each in ast.walk(line)):
            return True
    return False
