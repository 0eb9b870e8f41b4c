import json

import numpy as np
import openpyxl
import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.config import config_context

from voxeval import InputError, load, validate
from voxeval.data.writing import write_table
from voxeval.schemas import SCHEMAS

CLEAN = "path,label,speaker,start\nd/a.wav,NA,007,0.5\nd/é.wav,None,8,1.25\n"


def written(folder, content, name="table.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.fixture
def features():
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(12, 20)), columns=[f"mfcc_{number}" for number in range(20)])
    return values.assign(label=list("abc") * 4, speaker=list("wxyz") * 3)


@pytest.mark.parametrize("kind", SCHEMAS)
def test_exported_schemas_equal_the_models(fixtures, kind):
    exported = pa.DataFrameSchema.from_yaml(fixtures.parent / "schemas" / f"{kind}.yaml")
    ours, theirs = (each.to_yaml().replace("string[pyarrow]", "str") for each in (SCHEMAS[kind], exported))
    assert ours == theirs  # pandas 2 and 3 spell the type of text differently


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("0.5", "0,5").replace("1.25", "1,25"),
        CLEAN.replace(",", "\t"),
        "Clips of May, 2nd batch\n\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,,\n  \n"),
        CLEAN.replace("path,label,speaker", " Path ,LABEL, Speaker").replace(",8,", ", 8 ,"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("\n", ",\n"),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    rows = load(written(tmp_path, content)).rows
    assert rows.to_numpy().tolist() == [["d/a.wav", "NA", "007", 0.5], ["d/é.wav", "None", "8", 1.25]]


def test_all_failures_come_at_once_by_row_and_column(tmp_path):
    file = written(
        tmp_path, "path,label,speaker,start,end\na.wav,,s,0,1\n\n,x,s,soon,1\nc.wav,x,,-1,1\nd.wav,x,s,2,1\n"
    )
    with config_context(validation_enabled=False):
        places = {(finding.place.row, finding.place.column) for finding in validate(file).findings}
    assert places == {(2, "label"), (4, "path"), (4, "start"), (5, "speaker"), (5, "start"), (6, "end")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("path,label\n", "no rows"),
        ("path,lable\na.wav,x\n", "Did you mean 'lable'.*--label"),
        ("path,label\na.wav,x\nb.wav,x,y\n", "row 3: the row has 3 cells"),
        ("path,label,Label\na.wav,x,y\n", "more than one column"),
        ("path,label\na.wav,Dog\nb.wav,dog\n", "row 3.*'Dog', 'dog'"),
        ("path,label\né.wav,x\n".encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("label,prediction,score_a\na,a,high\n", "row 2, column 'score_a': 'high'"),
    ],
)
@pytest.mark.usefixtures("flags")
def test_unusable_tables(tmp_path, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        load(written(tmp_path, content))


def test_whole_floats_are_the_same_class(tmp_path):
    rows = load(written(tmp_path, "label,prediction\n1,1.0\n10,10.0\n")).rows
    assert rows["label"].tolist() == rows["prediction"].tolist() == ["1", "10"]


def test_own_column_names_and_filters(tmp_path):
    file = written(tmp_path, "File,Mood,Actor,sex\na.wav,sad,1,F\nb.wav,calm,2,M\nc.wav,sad,3,X\n")
    table = load(file, path="file", label="mood", group="actor", where=["sex=f", "sex=X"])
    assert table.rows["path"].tolist() == ["a.wav", "c.wav"]
    assert table.groups == ("Actor",)
    with pytest.raises(InputError, match="no value 'W'"):
        load(file, path="file", label="mood", where={"sex": "W"})
    with pytest.raises(InputError, match="Did you mean 'label'"):
        load(file, lable="mood")


def test_feature_contract(features):
    assert validate(features.astype(dict.fromkeys(features.columns[:20], "float32"))).table.kind == "features"
    assert validate(features.iloc[:0]).table is None
    assert "mfcc_7" in validate(features.drop(columns="mfcc_7")).findings[0].message
    assert len(load(features.drop(columns="mfcc_7"), feature_columns="mfcc_*").features) == 19
    features.loc[3, "mfcc_2"] = np.inf
    assert str(validate(features).findings[0].place) == "the data frame, row 4, column 'mfcc_2'"


def test_ids_and_copies_of_the_label_are_not_features(features, tmp_path):
    features = features.assign(
        wav=[f"{n}.wav" for n in range(12)], n=range(100, 112), code=[3.5, 1, 2] * 4, clipId=7
    )
    features.to_csv(tmp_path / "features.csv")
    table = load(tmp_path / "features.csv")
    assert table.features == tuple(f"mfcc_{number}" for number in range(20))
    assert set(table.findings[0].evidence["columns"]) == {"Unnamed: 0", "n", "code", "clipId"}


def test_a_clips_table_with_measurements_is_not_a_feature_table():
    assert (
        load(pd.DataFrame({"path": ["a", "b"], "label": ["x", "y"], "snr": [1.5, 2.5], "age": [30, 40]})).kind
        == "clips"
    )


@pytest.mark.parametrize("name", ["out/t.csv", "out/t.tsv", "out/t.parquet"])
def test_saved_tables_open_whole_and_hold_no_formulas(tmp_path, name):
    labels = ["=1+1", "@x", "-1", "+a", "'=q", "<b>x</b>", 'a,"b"']
    table = load(
        written(
            tmp_path,
            pd.DataFrame({"path": "a.wav", "label": labels}).to_csv(index=False).replace("'=", "''="),
        )
    )
    table.save(tmp_path / name)
    saved = load(tmp_path / name)
    assert saved.rows["label"].tolist() == labels
    assert set(saved.rows["path"]) == {"../a.wav"}
    if name.endswith(".csv"):
        assert pd.read_csv(tmp_path / name)["label"].tolist()[:4] == ["'=1+1", "'@x", "-1", "'+a"]


def test_json_lines_and_spreadsheets_read_as_the_csv_does(tmp_path):
    clean = load(written(tmp_path, CLEAN)).rows
    lines = [json.dumps(row) for row in clean.to_dict("records")]
    assert (
        load(written(tmp_path, "\ufeff" + "\r\n\r\n".join(lines), "t.jsonl")).rows.to_numpy().tolist()
        == clean.to_numpy().tolist()
    )
    with pytest.raises(InputError, match="line 2: this is not a JSON object"):
        load(written(tmp_path, lines[0] + "\n[1]", "t.jsonl"))
    book = openpyxl.Workbook()
    book.active.append(["Notes on the batch"])
    sheet = book.create_sheet("clips")
    for row in (
        ["Clips of May"],
        [],
        ["Path", "label ", "speaker", "start"],
        ["d\\a.wav", "NA", "007", 0.5],
        [],
        ["d/é.wav", "None", 8, 1.25],
    ):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    rows = load(tmp_path / "t.xlsx").rows
    assert rows.to_numpy().tolist() == clean.to_numpy().tolist()
    assert rows.index.tolist() == [4, 6]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    for file, message in (
        (tmp_path / "t.xlsx", "each have a header"),
        (written(tmp_path, "text", "u.xlsx"), "cannot be read"),
    ):
        with pytest.raises(InputError, match=message):
            load(file)


def test_a_kaldi_folder(tmp_path):
    files = {
        "wav.scp": "r1 audio/one take.wav\nr2 /abs/two.flac\n",
        "segments": "u1 r1 0 1.5\nu2 r1 1.5 -1\nu3 r2 0.5 2\n",
        "utt2spk": "u3 b\nu1 a\nu2 a\n",
        "utt2emo": "u1 sad\nu2 calm\nu3 sad\n",
        "spk2gender": "a f\nb m\n",
    }
    for name, content in files.items():
        written(tmp_path, content, name)
    table = load(tmp_path, label="emo")
    assert table.rows[["path", "speaker", "gender", "label"]].to_numpy().tolist()[1:] == [
        ["audio/one take.wav", "a", "f", "calm"],
        ["/abs/two.flac", "b", "m", "sad"],
    ]
    assert table.groups == ("speaker", "recording")
    assert table.segments[1].tolist() == [1.5, np.inf]
    written(tmp_path, f"r1 touch {tmp_path}/ran |\n", "wav.scp")
    with pytest.raises(InputError, match=r"wav\.scp, line 1.*never runs"):
        load(tmp_path, label="emo")
    assert not (tmp_path / "ran").exists()


def test_a_stray_quote_never_swallows_rows(tmp_path):
    with pytest.raises(InputError, match=r"row 2.*quote"):
        load(written(tmp_path, 'path,label,note\na.wav,x,"oops\nb.wav,y,fine\nc.wav,y,fine\n'))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_numbers_are_written_in_full_and_whole_ones_stay_fractions(tmp_path, dtype):
    values = np.array([0.1, 1 / 3, 2, -0.0, 1e-7, 1e22, np.nan, -np.inf], dtype)
    write_table(pd.DataFrame({"x": values, "whole": np.ones(8, dtype)}), tmp_path / "a.csv")
    read = pd.read_csv(tmp_path / "a.csv", dtype={"x": str})
    np.testing.assert_array_equal(read["x"].astype(object).astype(dtype), values)
    assert read["whole"].dtype == float
