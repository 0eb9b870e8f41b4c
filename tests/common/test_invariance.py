"""Row order, column order, class names and file format change nothing."""

from common.harness import WRITERS, answers, assert_same, common_check, figures
from hypothesis import strategies as st

from voxeval import score, strategies


@common_check(many=1)
def test_row_order_changes_nothing(task, examples):
    a, b = examples.two_models()
    rng = examples.rng()
    shuffled = (rows.sample(frac=1, random_state=rng) for rows in (a, b))
    assert_same(answers(task, *shuffled), answers(task, a, b))


@common_check(few=1)
def test_column_order_changes_nothing(task, examples):
    a, b = examples.two_models()
    rng = examples.rng()
    shuffled = (rows.sample(frac=1, axis="columns", random_state=rng) for rows in (a, b))
    assert_same(answers(task, *shuffled), answers(task, a, b))


@common_check(few=1)
def test_class_names_change_nothing(task, examples):
    a, b = examples.two_models()
    names = dict(zip(task.target.names(a), examples.draw(strategies.class_names(4)), strict=False))
    renamed = [task.simulator.renamed(rows, names) for rows in (a, b)]
    assert task.target.names(renamed[0]) == sorted(names.values())
    assert_same(answers(task, *renamed), answers(task, a, b))


@common_check(few=1)
def test_file_format_changes_nothing(task, examples):
    a, b = examples.two_models()
    expected = answers(task, a, b)
    for ending, write in WRITERS.items():
        write(a, f"a.{ending}")
        found = figures(score(f"a.{ending}", task=task.name).best.to_dict())
        assert_same(
            found, {name: value for name, value in expected.items() if not name.startswith("compare")}
        )
    one, other = (examples.draw(st.sampled_from(list(WRITERS))) for _ in range(2))
    WRITERS[other](b, f"b.{other}")
    assert_same(answers(task, f"a.{one}", f"b.{other}"), expected)
