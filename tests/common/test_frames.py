"""A result's data frames say what its JSON says, for every task."""

from common.harness import common_check

import voxeval


@common_check(few=2)
def test_frames_agree_with_the_json(task, examples):
    a, b = examples.two_models()
    scored, compared = (
        voxeval.score(a, task=task.name),
        voxeval.compare({"model": a, "other": b}, task=task.name),
    )
    expected = scored.best.to_dict()["metrics"]
    for result in (scored, compared):
        rows = result.to_frame().query("model == 'model'").set_index("metric")[["value", "low", "high"]]
        assert str(rows.to_dict("index")) == str({name: expected[name] for name in rows.index})
    for name in ("slices", "classes", "groups", "pairs", "findings"):
        assert len(scored.to_frame(name).columns)
    assert scored.to_frame("findings")["code"].tolist() == [each.code for each in scored.findings]
