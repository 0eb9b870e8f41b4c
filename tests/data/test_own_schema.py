"""A team's own pandera schema, on every route."""

import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.config import config_context
from teams import predictions

import voxeval
from voxeval.gate.asserting import verdicts_of

MODULE = """
import pandera.pandas as pa

schema = pa.DataFrameSchema({"Age": pa.Column(int, pa.Check.ge(18))})

class Model(pa.DataFrameModel):
    Age: int = pa.Field(ge=18)

def broken(): ...
"""
ADULTS = pa.DataFrameSchema({"Age": pa.Column(int, pa.Check.ge(18))})


def table(ages=None):
    rows = predictions(speakers=range(3)).assign(Age=30)
    for row, age in (ages or {}).items():
        rows["Age"] = rows["Age"].astype(object)
        rows.loc[row, "Age"] = age
    return rows.infer_objects()


def places(result):
    return [
        (each.code, each.place.row, each.place.column) for each in result.findings if each.severity == "error"
    ]


@pytest.fixture
def team(tmp_path, monkeypatch):
    (tmp_path / "ours.py").write_text(MODULE)
    ADULTS.to_yaml(tmp_path / "ours.yaml")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("schema", ["ours:schema", "ours:Model", "ours.yaml", ADULTS])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_failure_is_a_finding_by_row_and_column(team, schema, ending):
    for name, rows in {"good": table(), "bad": table({4: 12, 9: 3})}.items():
        getattr(rows, f"to_{ending}")(f"{name}.{ending}", index=False)
    assert places(voxeval.validate(f"good.{ending}", schema=schema)) == []
    result = voxeval.validate(f"bad.{ending}", schema=schema)
    first = 6 if ending == "csv" else 5
    assert places(result) == [("schema-failed", first, "Age")]
    assert result.findings[0].evidence["rows"] == [first, first + 5]
    assert result.findings[0].message.startswith(
        "'12' fails your schema's check greater_than_or_equal_to(18)."
    )


@pytest.mark.parametrize("cell", ["old", "", "18.5"])
def test_a_cell_of_another_type_is_named(team, cell):
    table({2: cell}).to_csv("t.csv", index=False)
    assert places(voxeval.validate("t.csv", schema=ADULTS)) == [("schema-failed", 4, "Age")]


def test_its_failures_come_with_ours(team):
    table({0: 1}).assign(label=["", *["calm"] * 89]).to_csv("t.csv", index=False)
    assert places(voxeval.validate("t.csv", schema=ADULTS)) == [
        ("invalid-value", 2, "label"),
        ("schema-failed", 2, "Age"),
    ]


def test_it_sees_the_columns_as_written_and_those_that_it_names(team):
    pd.DataFrame({"File": ["007_a.wav"], "Mood": ["sad"], "code": ["007"]}).to_csv("t.csv", index=False)
    columns = {"File": pa.Column(str), "Mood": pa.Column(str), "code": pa.Column(str, pa.Check.eq("007"))}
    options = {"label": "Mood", "pattern": "{speaker}_*"}
    for allowed, expected in ([7], []), ([8], [("schema-failed", 2, "speaker")]):
        schema = pa.DataFrameSchema(
            {**columns, "speaker": pa.Column(int, pa.Check.isin(allowed))}, strict=True
        )
        assert places(voxeval.validate("t.csv", schema=schema, **options)) == expected


@pytest.mark.parametrize(
    "schema",
    [
        pa.DataFrameSchema({"Age": pa.Column(int, pa.Check.ge(18))}, drop_invalid_rows=True),
        pa.DataFrameSchema({"Age": pa.Column(int, pa.Check.ge(18), drop_invalid_rows=True)}),
        pa.DataFrameSchema(checks=pa.Check(lambda rows: rows["Age"] >= 18)),
        pa.DataFrameSchema(checks=pa.Check(lambda rows: rows["Age"].min() >= 18)),
        pa.DataFrameSchema(checks=pa.Check(lambda rows: 1 / 0)),
        pa.DataFrameSchema({"height": pa.Column(float)}),
        pa.DataFrameSchema({"Age": pa.Column(int)}, strict=True),
        pa.DataFrameSchema(unique=["speaker", "label"]),
        pa.DataFrameSchema({"A.e": pa.Column(int, pa.Check.ge(18), regex=True)}),
    ],
)
def test_no_kind_of_failure_passes(schema):
    with pytest.raises(voxeval.FindingsError) as raised:
        voxeval.score(table({1: 2}), schema=schema)
    assert {each.code for each in raised.value.findings} == {"schema-failed"}


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("absent.yaml", "does not exist"),
        ("ours:shema", "Did you mean 'schema'"),
        ("ours:broken", "is a function"),
        ("ours.py", "The schema ours.py failed"),
        (pa.DataFrameSchema(), "would check nothing"),
    ],
)
def test_a_schema_that_cannot_be_used_is_refused(team, schema, message):
    with pytest.raises(voxeval.InputError, match=message):
        voxeval.load(table(), schema=schema)


def test_the_command_exits_with_1(cli, team):
    table({0: 1}).to_csv("t.csv", index=False)
    status, output, _ = cli("validate", "t.csv", "--schema", "ours:schema")
    assert (status, "row 2, column 'Age'" in output) == (1, True)


@pytest.mark.parametrize("schema", ["ours:schema", "ours.yaml"])
def test_a_gate_finds_it_beside_its_file_and_spares_the_training_table(pytester, schema):
    folder = pytester.mkdir("model")
    (folder / "ours.py").write_text(MODULE)
    ADULTS.to_yaml(folder / "ours.yaml")
    predictions(speakers=[9]).to_csv(folder / "train.csv", index=False)
    keys = f'predictions = "v.csv"\ntrain = "train.csv"\naudio_match = false\nschema = "{schema}"'
    (folder / "voxeval.toml").write_text(f"[gates.g]\n{keys}")
    for ages, outcomes in ({}, {"passed": 1}), ({0: 1}, {"failed": 1}):
        table(ages).to_csv(folder / "v.csv", index=False)
        pytester.runpytest("-m", "voxeval_schema").assert_outcomes(**outcomes)


def test_it_cannot_be_switched_off_by_panderas_settings():
    with config_context(validation_enabled=False):
        verdict = verdicts_of({"predictions": table({0: 1}), "schema": ADULTS}, kinds=["schema"])["schema"]
    assert verdict.outcome == "failed"


@pytest.mark.parametrize(
    ("dtype", "banned"), [("category", 3), (pd.CategoricalDtype([1, 2, 3]), 3), ("category", "c")]
)
def test_categories_keep_the_type_that_pandas_gives_them(tmp_path, dtype, banned):
    sites = [1, 2, 3] if banned == 3 else ["a", "b", "c"]
    pd.DataFrame({"path": ["a", "b", "c"], "label": "x", "site": sites}).to_csv(
        tmp_path / "t.csv", index=False
    )
    schema = pa.DataFrameSchema({"site": pa.Column(dtype, pa.Check.notin([banned]))})
    (finding,) = voxeval.validate(tmp_path / "t.csv", schema=schema).findings
    assert finding.evidence["rows"] == [4]
