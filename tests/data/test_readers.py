"""The rules by which a file becomes rows: its separator, its header, its class names and the unit of its times."""

import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import voxeval
from voxeval import InputError, load
from voxeval.columns.standard import STANDARD_COLUMNS
from voxeval.data.readers.files import read_file
from voxeval.data.training import load_training
from voxeval.errors import options_as_keys


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def sound(name, seconds, rate=16000):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(name, np.random.default_rng(list(name.encode())).normal(0, 0.1, seconds * rate), rate)


def saved(rows, form, title=False, quoted=True):
    """Write the rows, the first of which is the header. Return the file and the number of its first data row."""
    if form == "jsonl":
        return write(
            "t.jsonl", "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:])
        ), 1
    rows = [["Results"], [], *rows] if title else rows
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save("t.xlsx")
        return Path("t.xlsx"), 2 + 2 * title
    text = io.StringIO()
    csv.writer(text, delimiter=form, lineterminator="\n").writerows(rows)
    return write(
        "t.txt", text.getvalue() if quoted else "".join(form.join(row) + "\n" for row in rows)
    ), 2 + 2 * title


AWKWARD = ["True", "y", "label", "path", "status", "", "#", "# x", '"', '"x', "'", "@relation", "{", "a b"]
AWKWARD += [text for sign in ",;|\t" for text in (sign, f"a{sign}b{sign}c{sign}d{sign}e")]
FORMS = st.sampled_from([",", ";", "\t", "|", " ", "xlsx", "jsonl"])
HEADERS = st.sampled_from([["path", "label", "level"], ["uuid", "status", "f1"], ["id", "status"]])
PROPERTY = settings(
    max_examples=300,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@st.composite
def tables(draw, changes):
    """Draw rows with some cells changed, and the positions of the rows that were changed."""
    header, size = draw(HEADERS), draw(st.integers(2, 8))
    rows = [[f"u{n}", ["ill", "well"][n % 2], f"{n}.5"][: len(header)] for n in range(size)]
    cells = st.tuples(st.integers(0, size - 1), st.integers(0, len(header) - 1), st.sampled_from(AWKWARD))
    changed = draw(st.lists(cells, min_size=1, max_size=changes, unique_by=lambda cell: cell[0]))
    for row, column, text in changed:
        rows[row][column] = text
    return header, rows, [row for row, _, _ in changed]


@pytest.mark.filterwarnings("ignore:.*load_merged_cells")
@PROPERTY
@given(tables(changes=1), FORMS, st.booleans(), st.booleans())
def test_one_cell_changes_itself_alone_or_is_named(table, form, title, quoted):
    header, rows, (changed,) = table
    file, first = saved([header, *rows], form, title, quoted)
    try:
        read = read_file(file, [*STANDARD_COLUMNS, *["status"] * (form == "xlsx")]).rows
    except InputError as error:
        assert re.search(rf"row {first + changed}\b", str(error))  # noqa: PT017
        return
    assert (list(read.columns), list(read.index)) == (header, list(range(first, first + len(rows))))
    cells = read.to_numpy().tolist()
    if not quoted or form in ("\t", " "):  # a bare sign may be read as a sign, but only within its own row
        del cells[changed], rows[changed]
    assert [list(map(str.strip, row)) for row in cells] == [list(map(str.strip, row)) for row in rows]


@pytest.mark.filterwarnings("ignore:.*load_merged_cells")
@PROPERTY
@given(tables(changes=4), FORMS, st.booleans())
def test_every_data_row_is_read_or_the_read_stops(table, form, title):
    header, rows, _ = table
    file, first = saved([header, *rows], form, title)
    try:
        read = read_file(file, [*STANDARD_COLUMNS, "status"]).rows
    except InputError as error:
        assert str(file) in str(error)  # noqa: PT017
        return
    assert list(read.index) == list(range(first, first + len(rows)))


def test_a_title_of_as_many_words_as_the_rows_is_no_header():
    file = write("t.txt", "My results\npath,label\na.wav,dog bark\nb.wav,car horn\nc.wav,dog bark\n")
    assert read_file(file, STANDARD_COLUMNS).rows["label"].tolist() == ["dog bark", "car horn", "dog bark"]


def test_spaces_separate_cells_that_all_hold_commas():
    file = write("t.txt", "path label\na.wav dog,rain\nb.wav cat,rain\nc.wav cat,dog\n")
    assert read_file(file, STANDARD_COLUMNS).rows["label"].tolist() == ["dog,rain", "cat,rain", "cat,dog"]


@pytest.mark.parametrize("cell", ["True", "y", "label", "#", "# x"])
@pytest.mark.parametrize("row", ["{},dog,1", "u0,{},1"])
def test_the_first_row_is_kept_where_the_columns_are_named(row, cell):
    file = write("t.txt", row.format(cell) + "\nu1,cat,2\nu2,dog,3\n")
    assert len(read_file(file, STANDARD_COLUMNS, ["id", "label", "level"])) == 3


@pytest.mark.parametrize(
    ("above", "row"),
    [
        ("", 1),
        ("Predictions\n", 2),
        ("Run 3, May\n\n", 3),
        ("# by ann, in May\n#\n", 3),
        ("Run 3,\n,\n", 3),
        ("# ", 1),
    ],
)
def test_the_reading_has_the_separator_and_the_header(above, row):
    table = load(write("t.csv", above + "label,prediction\ndog,cat\ncat,cat\n"))
    assert (table.reading.separator, table.reading.header_row, len(table)) == (",", row, 2)


def test_signs_between_tags_are_no_separator():
    table = load(
        write("t.txt", "a.wav\thome\tx;y;z;\tr\nb.wav\thome\tx;y;\tr\n"), columns="path,scene,label,recording"
    )
    assert table.rows["label"].tolist() == ["x|y|z", "x|y"]
    assert read_file(write("t.txt", "y_pred\nx|y\ny|z\n")).rows["y_pred"].tolist() == ["x|y", "y|z"]


@pytest.mark.usefixtures("flags")
def test_a_separator_in_doubt_is_asked_for():
    write("t.txt", "a.wav\tx;y\nb.wav\ty;z\n")
    with pytest.raises(InputError, match="--separator tab or --separator semicolon"):
        load("t.txt", columns="path,label")
    assert load("t.txt", columns="path,label", separator="tab").rows["label"].tolist() == ["x|y", "y|z"]
    with pytest.raises(InputError, match="Did you mean 'tab'"):
        load("t.txt", separator="tabs")


@pytest.mark.usefixtures("flags")
def test_each_table_without_a_header_names_its_own_option():
    write("key.txt", "a.wav\tx\nb.wav\ty\n")
    outputs = write("out.csv", "path,prediction\na.wav,x\nb.wav,x\n")
    with pytest.raises(InputError, match=r"key\.txt has no header.*--clips-columns"):
        load(outputs, clips="key.txt")
    assert len(load(outputs, clips="key.txt", clips_columns="path,label")) == 2
    with options_as_keys(), pytest.raises(InputError, match="train_columns = "):
        load_training("key.txt")
    with pytest.raises(InputError, match="Add a first row"):
        load(outputs, join="key.txt")


def test_json_lines_with_any_line_ending():
    assert len(load(write("t.jsonl", '{"path": "a", "label": "x"}\r{"path": "b", "label": "y"}\r'))) == 2


def test_a_textgrid_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match="cannot be read as a TextGrid"):
        load(write("a.TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\n'))


def test_audioset_segments():
    text = "# Segments\n# num_ytids=2, num_segs=2, num_unique_labels=2, num_positive_labels=3\n"
    text += '# YTID, start_seconds, end_seconds, positive_labels\n-a, 0.0, 10.0, "/m/x"\nb, 5.0, 15.0, "/m/x,/m/y"\n'
    table = load(write("t.csv", text))
    assert (table.rows["label"].tolist(), table.segments.tolist()) == (
        ["/m/x", "/m/x|/m/y"],
        [[0, 10], [5, 15]],
    )


def test_tags_spill_into_further_cells_only_under_a_last_column_of_tags():
    rows = "a.mp3\tx\ty\tz\nb.mp3\tx\nc.mp3\ty\tz\n"
    assert load(write("t.tsv", "PATH\tTAGS\n" + rows)).rows["label"].tolist() == ["x|y|z", "x", "y|z"]
    for text in ("path\tlabel\n" + rows, "path\tlabels\na.mp3\tx\ty\nb.mp3\tx\nc.mp3\ty\n"):
        with pytest.raises(InputError, match=r"row 2: the row has \d cells"):
            load(write("t.tsv", text))


def shard(name, features, **columns):
    Path(name).parent.mkdir(exist_ok=True)
    pq.write_table(
        pa.table(columns, metadata={"huggingface": json.dumps({"info": {"features": features}})}), name
    )
    return name


def test_each_parquet_column_has_its_own_class_names():
    features = {"label": {"names": ["no", "yes"]}, "mood": {"names": ["sad", "calm"]}}
    shard("t.parquet", features, label=[1, 0], mood=[0, 1], pred=[0, 1], prob_0=[0.9, 0.2], prob_1=[0.1, 0.8])
    for options, labels, predictions in (
        ({}, ["yes", "no"], ["no", "yes"]),
        ({"label": "mood"}, ["sad", "calm"], ["sad", "calm"]),
    ):
        rows = load("t.parquet", **options).rows
        assert (rows["label"].tolist(), rows["prediction"].tolist()) == (labels, predictions)
        assert rows[f"score_{predictions[0]}"].tolist() == [0.9, 0.2]
    with pytest.raises(InputError, match=r"row 2, column 'label'.*id 2"):
        load(shard("t.parquet", features, label=[0, 2]))


def test_each_shard_has_its_own_class_names():
    shard("set/test-0.parquet", {"label": {"names": ["yes", "no"]}}, path=["a", "b"], label=[0, 1])
    shard("set/train-0.parquet", {"label": {"names": ["no", "yes"]}}, path=["c", "d"], label=[0, 1])
    assert load("set").rows["label"].tolist() == ["yes", "no", "no", "yes"]


@pytest.mark.parametrize("feature", [{"feature": {"names": ["x", "y"]}}, [{"names": ["x", "y"]}]])
def test_a_list_of_classes_is_tags(feature):
    file = shard("t.parquet", {"labels": feature}, path=["a", "b"], labels=[[0, 1], [1]])
    assert load(file).rows["label"].tolist() == ["x|y", "y"]


@pytest.mark.usefixtures("flags")
def test_speechbrain_chunks_with_the_duration_of_their_file():
    write("t.csv", "ID,duration,wav,start,stop,label\na0,6.0,a.wav,0,48000,x\na1,6.0,a.wav,48000,96000,y\n")
    with pytest.raises(InputError, match="--audio-dir"):
        load("t.csv")
    sound("a.wav", 6)
    assert load("t.csv").segments.tolist() == [[0, 3], [3, 6]]


@pytest.mark.parametrize(
    ("names", "usual", "odd"),
    [
        ("start,stop,duration", "0,8000,0.5", "0,8000,0.7"),
        ("start_ms,duration", "0,500", "0,500.5"),
        ("start,stop", "0,8000", "0.5,8000"),
    ],
)
def test_a_time_in_another_unit_is_reported_by_row(names, usual, odd):
    sound("a.wav", 1)
    rows = [f"a.wav,x,{odd if n == 2 else usual}\n" for n in range(6)]
    with pytest.raises(InputError, match="row 4, column"):
        load(write("t.csv", f"path,label,{names}\n" + "".join(rows)))


def test_one_late_end_does_not_turn_seconds_into_samples():
    sound("a.wav", 2)
    table = load(write("t.csv", "path,label,start,end\n" + "a.wav,x,0,1\n" * 5 + "a.wav,y,1,9000\n"))
    assert table.segments[0].tolist() == [0, 1]


def test_a_nemo_manifest_without_durations():
    records = ({"audio_filepath": "a.wav", "offset": n, "duration": None, "label": "xy"[n]} for n in range(2))
    table = load(write("t.json", "\n".join(map(json.dumps, records))))
    assert (table.segments.tolist(), table.findings) == ([[0, np.inf], [1, np.inf]], ())


def test_opensmile_features_take_their_labels_from_the_clips():
    head = "@relation r\n@attribute name string\n@attribute f0 numeric\n@attribute class numeric\n@data\n"
    write("clips.csv", "path,label\na.wav,x\nb.wav,y\n")
    table = load(write("t.arff", head + "'b',1.5,?\n'a',2.5,?\n"), clips="clips.csv", feature_columns="f0")
    assert table.rows["label"].tolist() == ["y", "x"]


def test_an_audio_folder_with_a_named_file_column():
    sound("set/train/a.wav", 1)
    write("set/train/metadata.csv", "audio_file_name,label\na.wav,x\n")
    assert load("set").rows[["path", "label"]].to_numpy().tolist() == [["train/a.wav", "x"]]


def test_audacity_points_are_counted_and_raven_channels_are_kept():
    table = load(write("dawn.txt", "0.0\t0.5\twren\n0.7\t0.7\tnote\n1.0\t1.5\towl\n"))
    assert (table.rows["label"].tolist(), table.findings[0].code) == (["wren", "owl"], "point-labels")
    header = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tSpecies\n"
    assert load(write("night.txt", header + "1\tW\t1\t0\t1\towl\n2\tW\t2\t1\t2\towl\n")).channels == [0, 1]


@pytest.mark.usefixtures("flags")
def test_equal_names_in_two_folders_are_not_called_one_file():
    def errors(**folders):
        findings = voxeval.check_leakage("train.csv", "test.csv", **folders).findings
        return {each.code: each.remedy for each in findings if each.severity == "error"}

    for part in ("train", "test"):
        write(f"{part}.csv", f"path,label,speaker\n1.wav,x,{part}\n")
        sound(f"{part}/1.wav", 1)
    assert list(errors()) == ["shared-name"]
    assert "--train-audio-dir" in errors()["shared-name"]
    assert not errors(train_audio_dir="train", audio_dir="test")
    Path("test/1.wav").unlink()
    assert "shared-file" in errors()
