"""What subscripts, attributes, arithmetic and comparisons do to the data."""

import ast
import re

from voxeval.audit.code.hints import names_numbers, part_named, speaks_of_the_best
from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.library.arrays import RANKED, to_labels
from voxeval.audit.code.library.containers import looked_up
from voxeval.audit.code.library.learning import learned
from voxeval.audit.code.library.scoring import check_order
from voxeval.audit.code.library.splitting import restricted
from voxeval.audit.code.values import (
    PREDICTED,
    UNKNOWN,
    DataFacts,
    Mark,
    Rows,
    Step,
    Value,
    collected,
    computed,
    either,
    element_of,
    lineage,
    merge,
    sequence,
)

_METADATA = {"shape", "size", "ndim", "dtype", "columns", "classes_", "categories_", "best_params_", "device"}
_VIEWS = {"iloc", "loc", "at", "iat", "best_estimator_", "module", "named_steps"}
_RANKINGS = re.compile(r"\w*(importance|rank|support|scores|pvalues|coef|k_feature)\w*_|importances_mean")
_LONGEST_TEXT = 300

Ordering = ast.Gt | ast.GtE | ast.Lt | ast.LtE


def attribute(owner: Value, name: str) -> Value:
    if name in owner.entries:
        return owner.entries[name]
    if owner.path:
        return Value(path=f"{owner.path}.{name}")
    if name == "codes" and owner.facts.labels != "number" and not owner.entries.keys() & {"categories", "#1"}:
        return Value(owner.facts._replace(labels="sorted"))
    if name in _VIEWS:
        return owner
    if owner.fitted and owner.fitted_at and _RANKINGS.fullmatch(name):
        step = owner.fitted_at.with_note(RANKED)
        return Value(DataFacts().adding(Mark("fitted", step, owner.fitted)))
    if name == "embedding_" and owner.fitted_on:
        return Value(learned(owner, owner.fitted_on.facts))
    return Value() if name in _METADATA else _column(owner, name)


def _column(table: Value, name: str) -> Value:
    """Return a column that was never assigned. It is kept, since it may be changed in place."""
    drops_role = table.entries and table.facts.role != "metric"
    column = Value(table.facts._replace(role="") if drops_role else table.facts, is_column=True)
    if names_numbers(name):
        column.facts = column.facts._replace(labels="number")
    if table.facts.unit == "table" and table.maker != "dict":
        table.entries[name] = column
    return column


def subscript(owner: Value, index: Value, step: Step, ledger: Ledger) -> Value:
    key = index.constant
    if key in (0, -1) and owner.facts.marked("ranked") and speaks_of_the_best(step.text):
        ledger.choose(owner.facts, step.with_note("The best of several scores is picked"))
        return Value(owner.facts.without("ranked"))
    if key is not UNKNOWN and str(key) in owner.entries:
        return owner.entries[str(key)]
    if index.facts.role == "metric" and owner.facts.marked("curve"):
        return Value(owner.facts.without("curve"))  # one point, such as that of equal errors
    if index.facts.role == "hard" and index.facts.labels == "sorted":
        names = sequence(list(owner.entries.values())) if owner.maker == "dict" else owner
        check_order(names, index.facts, step, ledger)
    if owner.maker == "dict":
        return looked_up(owner, index)
    if owner.items and isinstance(key, int) and -len(owner.items) <= key < len(owner.items):
        return owner.items[key]
    if isinstance(key, str):
        return _column(owner, key)
    if index.maker == "draw" and owner.facts.unit != "clip" and owner.facts.is_whole:
        return Value(owner.facts.adding(Mark("shuffled", step)), maker="draw")
    if index.maker in ("mask", "~mask"):
        return _masked(owner, index, step, ledger)
    if not owner.facts.rows and index.facts.marked("fitted") and not owner.items:
        return index  # the names of the chosen columns
    if owner.items and not owner.facts.rows:
        return looked_up(owner, index)
    if not index.facts.is_whole and not index.facts.role:
        return _selected(owner, index.facts)
    if index.facts.marked("shuffled"):
        return owner.changed(lambda facts: facts.adding(Mark("shuffled", step)))
    if isinstance(key, int) or index.maker == "range" or (owner.members and index.facts.unit != "table"):
        return element_of(owner)
    return with_columns(owner, index)


def with_columns(table: Value, columns: Value) -> Value:
    """Columns that a fitted selector chose carry what it learned."""
    return Value(table.facts.adding(*columns.facts.marked("fitted")))


def _masked(owner: Value, mask: Value, step: Step, ledger: Ledger) -> Value:
    owner.own_rows()
    marks = mask.facts.marked("random") or mask.facts.marked("periodic")
    if not marks or owner.facts.unit in ("clip", "batch"):
        return Value(owner.facts)
    drawn = marks[0].step
    if drawn not in ledger.selections:
        ledger.selections[drawn] = ledger.divide(owner.facts, step)
        how = "A random mask picks rows" if marks[0].kind == "random" else "A mask picks every n-th row"
        ledger.split(owner.facts, step.with_note(how), "guess", ledger.selections[drawn])
    return restricted(owner, ledger.selections[drawn][mask.maker == "~mask"], step)


def negated(value: Value) -> Value:
    if value.maker in ("mask", "~mask"):
        return Value(value.facts, maker="~mask" if value.maker == "mask" else "mask")
    if value.facts.role or not value.facts.rows:
        return Value(value.facts)
    return Value(DataFacts(rows=frozenset({Rows("some")})))


def _selected(owner: Value, index: DataFacts) -> Value:
    if owner.facts.held and all(rows.side == "some" for rows in index.rows):
        return Value(owner.facts)  # some of the held-out rows are held out
    for rows in index.rows:
        if not rows.by_name:
            rows.ancestors |= lineage(owner.facts.rows) - index.rows
    trail = index.trail[-1:]
    unit = index.unit if index.unit in ("clip", "batch") else owner.facts.unit
    return owner.changed(
        lambda facts: facts._replace(rows=index.rows, unit=unit, trail=facts.trail[:4] + trail)
    )


def sliced(owner: Value, bounds: ast.Slice, step: Step, ledger: Ledger) -> Value:
    """``x[:n]`` and ``x[n:]`` are the two sides of a split at ``n``."""
    facts = owner.facts
    if bounds.step and not isinstance(bounds.step, ast.UnaryOp) and facts.unit not in ("clip", "batch"):
        return Value(facts, element=owner.element, maker="stride" if facts.is_whole else "")
    bounds = _without_default_bounds(bounds)
    cut = bounds.lower or bounds.upper
    if owner.items is not None and not facts.marked("shuffled"):
        ends = [getattr(end, "value", UNKNOWN) if end else None for end in (bounds.lower, bounds.upper)]
        lower, upper = (end if isinstance(end, int) else None for end in ends)
        return sequence(owner.items[lower:upper])
    is_rows = facts.rows or facts.marked("shuffled")
    if cut is None or facts.role or facts.unit in ("clip", "batch") or not is_rows:
        return Value(facts, element=owner.element)
    key = ast.dump(cut)
    if any(rows.within(frozenset(ledger.selections.get(key, ()))) for rows in facts.rows):
        del ledger.selections[key]  # a helper goes on to divide one side of its own earlier split
    if key not in ledger.selections:
        if bounds.lower and bounds.upper:  # a window, such as a batch
            window = _selection(owner, Rows("some", lineage(facts.rows)))
            if facts.marked("shuffled") and not window.maker and not facts.is_split:
                window.maker = "window"
            return window
        ledger.selections[key] = ledger.divide(facts, step)
    if bounds.lower and facts.marked("shuffled"):
        ledger.split(facts, step.with_note("Shuffled rows are cut in two"), "guess", ledger.selections[key])
    if facts.marked("shuffled") or not isinstance(cut, ast.Constant):
        return restricted(owner, ledger.selections[key][bounds.lower is not None], step)
    return _selection(owner, Rows("some", lineage(facts.rows)))


def _without_default_bounds(bounds: ast.Slice) -> ast.Slice:
    """``x[0:n]`` is ``x[:n]``, and ``x[n:len(x)]`` is ``x[n:]``."""
    match bounds:
        case ast.Slice(ast.Constant(0), ast.expr() as upper):
            return ast.Slice(None, upper)
        case ast.Slice(ast.expr() as lower, ast.Call(ast.Name("len"))):
            return ast.Slice(lower, None)
    return bounds


def _selection(owner: Value, rows: Rows) -> Value:
    if owner.facts.held or any(each.side == "train" and each.split for each in owner.facts.rows):
        return owner.changed(lambda facts: facts)
    return owner.changed(lambda facts: facts._replace(rows=frozenset({rows})))


def note_column(table: Value, column: Value) -> None:
    if not column.facts.role:
        table.facts = merge([table.facts, column.facts._replace(labels=table.facts.labels)])


def store(owner: Value, value: Value) -> None:
    """Assign to an item whose key is not known."""
    if owner.maker == "dict" or owner.members:
        owner.items, owner.element = None, either([*owner.members, value])
    added = value.facts if owner.facts.unit == "clip" else collected(value.facts)
    owner.facts = merge([owner.facts, added])


def arithmetic(operator: ast.operator, left: Value, right: Value, step: Step, ledger: Ledger) -> Value:
    if isinstance(operator, ast.Add | ast.Div) and (right.text or "/" in left.text):
        joined = left.text + ("/" if isinstance(operator, ast.Div) else "") + (right.text or "{}")
        return Value(merge([left.facts, right.facts]), constant=joined[-_LONGEST_TEXT:])
    if isinstance(operator, ast.Mult) and left.items and not left.facts.rows:  # such as ``[0] * classes``
        return Value(left.facts, element=either(left.items))
    if isinstance(operator, ast.Mult) and left.items and left.facts.unit == "table":
        return sequence(left.items * 2)  # as many times as matters
    if isinstance(operator, ast.Add) and (left.items is not None or right.items is not None):
        if left.items and right.items:
            return sequence(left.items + right.items)
        members = left.members + right.members
        return Value(collected(computed([left, right]).facts), element=either(members) if members else None)
    facts = merge([left.facts, right.facts])
    statistics = right.facts.marked("statistic")
    if isinstance(operator, ast.Sub | ast.Div) and statistics and left.facts.rows:
        scaled = left.facts
        if not left.facts.marked("statistic") and not left.facts.marked("fitted"):
            scaled = scaled.adding(statistics[0]._replace(kind="fitted"))
        return Value(scaled)
    if isinstance(operator, ast.Div) and statistics and isinstance(left.constant, int | float):
        return Value(right.facts.adding(statistics[0]._replace(kind="fitted")))  # a factor to scale by
    if isinstance(operator, ast.Add) and facts.marked("random"):
        signal = right if left.facts.marked("random") else left
        if (signal.facts.unit or signal.facts.rows) and not signal.facts.marked("random"):
            return Value(ledger.altered(signal.facts, step.with_note("added noise")))
    return Value(facts)


def _thresholded(scores: DataFacts, threshold: Value, step: Step, ledger: Ledger) -> Value:
    """Turn scores into classes, and note where the threshold came from."""
    origin = threshold.facts
    is_among = (
        origin.held and origin.rows <= scores.rows and all(rows.called == "test" for rows in scores.rows)
    )
    if threshold.maker == "range":
        scores = scores.adding(Mark("swept", step))
    elif (origin.role == "metric" or origin.marked("cut-off")) and (is_among or origin.rows == scores.rows):
        origin = origin._replace(rows=scores.rows)
        ledger.choose(origin, step.with_note("The threshold is chosen"), code="threshold-on-test")
    return to_labels(scores, step)


def compared(operator: ast.cmpop, left: Value, right: Value, step: Step, ledger: Ledger) -> Value:
    facts = merge([left.facts, right.facts])
    if isinstance(operator, Ordering):
        # Such as an autoencoder's, against one threshold of many.
        is_error = (
            left.facts.role == "metric" and left.facts.unit in ("clip", "table") and right.maker == "range"
        )
        if left.facts.role in PREDICTED or is_error:
            return _thresholded(left.facts, right, step, ledger)
        if facts.role in PREDICTED:
            return _thresholded(right.facts, left, step, ledger)
        if facts.marked("random") and not facts.rows:
            return Value(facts, maker="mask")
    is_drawn = left.maker == "mask" or (facts.marked("random") and not facts.rows)
    if isinstance(operator, ast.Eq | ast.NotEq) and is_drawn:
        is_other = right.constant is False or part_named(right.text) in ("test", "validation")
        return Value(facts, maker="~mask" if is_other != isinstance(operator, ast.NotEq) else "mask")
    if facts.role or not facts.rows or facts.is_split or facts.held:
        return Value(facts)
    return Value(DataFacts(rows=frozenset({Rows("some", lineage(facts.rows))})))
