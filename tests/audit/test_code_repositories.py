"""Stories that span several files, and what is passed over in a large repository."""

import gc
from pathlib import Path

import pytest

from voxeval.audit.code import audit_code, reach

SCORED = "print(SVC().fit(first, y).score(second, y))\n"


@pytest.fixture(params=["small", "large"])
def audit(request, tmp_path, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(reach, "FEW_FUNCTIONS", -1)

    def run(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        return [
            (each.severity, each.code, Path(each.place.file).stem) for each in audit_code(tmp_path).findings
        ]

    return run


def test_a_script_that_scores_the_saved_parts_completes_the_story(audit):
    prepare = "a, b = train_test_split(pd.read_csv('tess.csv'))\na.to_csv('a.csv')\nb.to_csv('b.csv')\n"
    assert audit(prepare=prepare) == [("warning", "ungrouped-split", "prepare")]
    study = f"first, second = pd.read_csv('a.csv'), pd.read_csv('b.csv')\n{SCORED}"
    assert audit(study=study) == [("error", "ungrouped-split", "prepare")]


def test_groups_in_an_imported_file_that_the_data_never_enters_do_not_count(audit):
    study = (
        f"from tools import SEED\nfirst, second = train_test_split(np.load('x'), random_state=SEED)\n{SCORED}"
    )
    assert audit(study=study, tools="SEED = 1\nspeakers = []\n") == [("info", "split-not-judged", "study")]


def test_a_path_from_an_imported_file_counts(audit):
    study = f"from paths import TABLE\nfirst, second = train_test_split(pd.read_csv(TABLE))\n{SCORED}"
    assert audit(study=study, paths="TABLE = 'ravdess.csv'\n") == [("error", "ungrouped-split", "study")]


def test_a_model_is_reached_through_functions_whose_names_say_nothing(audit):
    inner = f"def work(rows):\n    first, second = train_test_split(rows)\n    {SCORED}"
    outer = "from inner import work\ndef go(rows):\n    work(rows)\n"
    study = "from outer import go\ngo(np.load('ravdess.npy'))\n"
    assert audit(inner=inner, outer=outer, study=study) == [("error", "ungrouped-split", "inner")]


def test_a_unit_test_is_listed_as_not_judged(audit):
    test = "def test_it():\n    assert recall_score(model.predict(x), y)\n"
    assert audit(test_a=test) == audit(test_a=f"{test}test_it()\n") == [("info", "not-analysed", "test_a")]


def test_a_script_that_runs_itself_and_prints_is_no_unit_test(audit):
    script = "def test_it():\n    assert len(x)\n    print(recall_score(model.predict(x), y))\ntest_it()\n"
    assert audit(test_a=script) == [("error", "swapped-arguments", "test_a")]


def test_modules_that_import_each_other(audit):
    assert audit(a="from b import x\nrecall_score(y, x)\n", b="from a import x\n") == []


def test_the_garbage_collector_is_left_as_it_was(audit):
    before = gc.isenabled(), gc.get_freeze_count()
    audit(a="x = 1\n")
    assert (gc.isenabled(), gc.get_freeze_count()) == before
