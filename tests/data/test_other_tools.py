"""Tables, manifests and corpora in the forms that other tools write. The audio is synthetic."""

import bz2
import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile
from teams import predictions

import voxeval
from voxeval import InputError, load
from voxeval.data.readings import reading_of

RATE = 8000
SEGMENTS = [[0.0, 0.5], [0.5, 1.5]]
PLAIN = pd.DataFrame(
    {"path": ["a.wav", "b.wav", "c.wav"], "label": ["x", "y", "x"], "speaker": ["07", "8", "9"]}
)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def sound(name, seconds=2.0):
    stream = io.BytesIO()
    samples = np.random.default_rng(list(name.encode())).normal(0, 0.1, round(seconds * RATE))
    soundfile.write(stream, samples, RATE, format="WAV")
    return Path(write(name, stream.getvalue()))


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def codes(result):
    return {finding.code: finding.severity for finding in result.findings}


@pytest.mark.parametrize(
    ("names", "first", "second"),
    [
        ("offset,duration", "0,0.5", "0.5,1"),
        ("start_time,end_time", "0,0.5", "0.5,1.5"),
        ("onset,offset", "0,0.5", "0.5,1.5"),
        ("start,stop", "0,4000", "4000,12000"),
        ("start,stop,duration", "0,4000,0.5", "4000,12000,1"),
        ("start_ms,end_ms", "0,500", "500,1500"),
        ("start_sec,duration_ms", "0,500", "0.5,1000"),
        ("start_ms,duration", "0,0.5", "500,1"),
        ("start_sample,end_sample,sample_rate", "0,500,1000", "500,1500,1000"),
        ("Begin Time (s),End Time (s)", "0,0.5", "0.5,1.5"),
        ("start,end", "0 days,0 days 00:00:00.500000", "0 days 00:00:00.5,0 days 00:00:01.5"),
        ("start,end", "0:00,0:00.5", "00:00:00.5,00:00:01.5"),
    ],
)
def test_times_are_segments_and_never_features(names, first, second):
    sound("a.wav")
    table = load(write("t.csv", f"file,{names},label\na.wav,{first},x\na.wav,{second},y\n"))
    assert (table.kind, table.segments.tolist()) == ("clips", SEGMENTS)


@pytest.mark.usefixtures("flags")
def test_times_that_may_be_samples_or_milliseconds_are_asked_about():
    sound("a.wav")
    write("t.csv", "path,start,end,label\na.wav,0,500,x\na.wav,500,1500,y\n")
    with pytest.raises(InputError, match="--times samples or --times milliseconds"):
        load("t.csv")
    assert load("t.csv", times="milliseconds").segments.tolist() == SEGMENTS


def test_times_under_unknown_names_are_not_passed_over():
    write("t.csv", "path,t0,t1,label\n" + "".join(f"a.wav,{n}.5,{n + 1}.5,{'xy'[n % 2]}\n" for n in range(4)))
    sound("a.wav", 5)
    assert codes(load("t.csv"))["repeated-rows"] == "error"
    assert load("t.csv", start="t0", end="t1").segments[0].tolist() == [0.5, 1.5]


@pytest.mark.parametrize("column", ["slice_file_name", "file"])
def test_times_into_the_source_recording_serve_the_leakage_check(column):
    for name in ("audio/fold1/a.wav", "audio/fold2/b.wav"):
        sound(name, 1)
    write(
        "metadata/t.csv",
        f"{column},fsID,start,end,fold,classID,class\na.wav,7,4,5,1,0,x\nb.wav,7,4.5,5.5,2,1,y\n",
    )
    table = load("metadata/t.csv")
    assert table.rows["label"].tolist() == ["x", "y"]
    assert np.isinf(table.segments[:, 1]).all()
    leakage = voxeval.check_leakage(table)
    assert "overlapping-segments" in codes(leakage)
    assert leakage.compared.identical_audio


def test_annotations_are_trained_on_only_if_that_is_asked_for():
    rows = PLAIN.assign(
        **{name: [0.1, 0.5, 0.7] for name in ("snr", "mos", "valence", "arousal", "dominance")}
    )
    rows.path.map(sound)
    assert load(rows).kind == "clips"
    assert "Unused columns: snr, mos" in reading_of(load(rows))
    assert load(rows, feature_columns=["snr", "mos"]).features == ("snr", "mos")


@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl"])
def test_a_vector_in_one_column_is_features(name):
    vectors = np.random.default_rng(0).normal(size=(3, 16)).round(4)
    rows = PLAIN.assign(embedding=vectors.tolist())
    rows.to_parquet(name) if name.endswith("parquet") else rows.to_json(name, orient="records", lines=True)
    assert load(name).feature_matrix().tolist() == vectors.tolist()


def shard(name, clips, labels):
    audio = [{"bytes": content, "path": path} for path, content in clips.items()]
    features = {"info": {"features": {"label": {"names": ["no", "yes"], "_type": "ClassLabel"}}}}
    table = pa.table({"audio": audio, "label": labels}, metadata={"huggingface": json.dumps(features)})
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, name)


def test_parquet_shards_with_the_audio_inside():
    a, b = sound("a.wav").read_bytes(), sound("b.wav").read_bytes()
    shard("set/data/train-00000-of-00001.parquet", {"1.wav": a, "2.wav": b}, [0, 1])
    shard("set/data/test-00000-of-00001.parquet", {"3.wav": a}, [1])
    assert load("set").rows[["path", "label", "split"]].to_numpy().tolist() == [
        ["3.wav", "yes", "test"],
        ["1.wav", "no", "train"],
        ["2.wav", "yes", "train"],
    ]
    assert "shared-audio" in codes(voxeval.check_leakage("set"))
    shard("bad.parquet", {"4.wav": b"\xff\x00secret" * 50}, [0])
    with pytest.raises(InputError, match=r"4\.wav") as caught:
        voxeval.extract_features("bad.parquet")
    assert "secret" not in str(caught.value)


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("t.csv", content)
    return stream.getvalue()


CSV = PLAIN.to_csv(index=False).encode()
ARFF = "% made\n@RELATION r\n@attribute path string\n@attribute 'label' {x,y}\n@attribute speaker string\n@data\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", PLAIN.to_json(orient="records", lines=True)),
        *(
            ("t.json", PLAIN.to_json(orient=each, indent=1))
            for each in ("records", "columns", "index", "split")
        ),
        ("t.json", json.dumps({"data": PLAIN.to_dict("records")})),
        (
            "t.json",
            json.dumps(
                {
                    f"u{n}": {"wav": f"{{data_root}}/{p}", "emo": e, "speaker": s}
                    for n, p, e, s in PLAIN.itertuples()
                }
            ),
        ),
        ("t.data", CSV),
        ("t.txt", CSV.replace(b",", b"   ")),
        ("t.csv", ARFF + "'a.wav',x,07\n\n'b.wav', y,8\nc.wav,x,9\n"),
        ("t.csv", "path,label,speaker,notes\na.wav,x,07\nb.wav,y,8,loud\nc.wav,x,9\n"),
        ("t.csv.gz", gzip.compress(CSV)),
        ("t.csv.bz2", bz2.compress(CSV)),
        ("t.csv.xz", lzma.compress(CSV)),
        ("t.csv.zst", pa.compress(CSV, "zstd", asbytes=True)),
        ("t.csv.zip", zipped(CSV)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_every_form_gives_the_same_rows(name, content):
    assert load(write(name, content)).rows[list(PLAIN)].to_numpy().tolist() == PLAIN.to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv.gz", gzip.compress(CSV)[:30], "cannot be read"),
        ("t.csv", "path,label,notes\na.wav,dog,\nb.wav,do", "ends in the middle of a row"),
        ("t.csv", "path,label,split\na.wav,x,train\nb.wav,y,train\nc.wav,?,test\n", "test rows.*withheld"),
        ("t.csv", "path,label\na.wav,-1\nb.wav,-1\n", "withheld"),
        ("t.csv", "path,emotion,category\na.wav,x,p\nb.wav,x,q\n", "both 'category' and 'emotion'"),
        ("t.csv", f"path,label,start\na.wav,x,{'z' * 5000}\n", r"'z{30,40}\.\.\.z{30,40}' is not a number"),
    ],
    ids=range(6),
)
def test_what_would_be_misread_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        load(write(name, content))


@pytest.mark.parametrize(
    "text",
    [
        "u1 A1 spoof 0.7\nu2 - bonafide 2.4\nu3  A1 spoof -1\n",
        "u1,A1,target,0.7\nu2,A2,nontarget,2.4\nu3,A1,target,-1\n",
        "1.wav\tA1\tspeaker\t0.7\n2.wav\tA2\tdog\t2.4\n3.wav\tA1\tcat\t-1\n",
    ],
)
@pytest.mark.usefixtures("flags")
def test_the_first_row_of_a_list_is_never_taken_for_a_header(text):
    with pytest.raises(InputError, match=r"no header.*--columns"):
        load(write("t.txt", text))
    assert len(load("t.txt", columns="path,attack,label,level")) == 3
    with pytest.raises(InputError, match="4 columns, but 3 were named"):
        load("t.txt", columns="path,label,level")


def test_a_name_with_a_comma_and_a_name_in_two_unicode_forms_are_one_class_each():
    labels = [
        "Hammond organ, electric",
        "piano",
        *(unicodedata.normalize(form, "bébé") for form in ("NFC", "NFD")),
    ]
    assert load(pd.DataFrame({"path": list("abcd"), "label": labels})).rows["label"].nunique() == 3


def test_every_command_says_how_it_read_and_names_a_rival_column(cli):
    names = {"path": "audio_filepath", "label": "y_true", "prediction": "pred", "speaker": "client_id"}
    predictions().rename(columns=names).assign(room=1, is_test=0).to_csv("t.csv", index=False)
    for command in (
        ["score"],
        ["validate"],
        ["leakage"],
        ["compare", "t.csv"],
        ["split", "--out=s.csv"],
        ["init"],
    ):
        out = cli(command[0], "t.csv", *command[1:])[1]
        assert (
            "path from 'audio_filepath', label from 'y_true', prediction from 'pred', "
            "as classification, groups by client_id" in out
        )
        assert "Unused columns: room, is_test." in out
        assert "'is_test' looks like the split" in out
    assert not voxeval.score("t.csv", ignore="is_test").findings


def test_lhotse_cuts_and_supervisions():
    recording = {"id": "r", "sources": [{"type": "file", "channels": [0, 1], "source": "a.wav"}]}
    common = {"recording_id": "r", "channel": 1, "speaker": "ann"}
    marks = [
        {**common, "id": f"s{n}", "start": a, "duration": b - a, "custom": {"label": "xy"[n]}}
        for n, (a, b) in enumerate(SEGMENTS)
    ]
    write("recordings.jsonl", lines(recording))
    cut = {"id": "c", "start": 10, "duration": 2, "channel": 1, "supervisions": marks, "recording": recording}
    for name, records, shift in (("supervisions.jsonl", marks, 0), ("cuts.jsonl", [cut], 10)):
        table = load(write(name, lines(*records)))
        assert (table.segments - shift).tolist() == SEGMENTS
        assert (table.rows["path"].tolist(), table.rows["label"].tolist(), table.channels) == (
            ["a.wav"] * 2,
            ["x", "y"],
            [1, 1],
        )
    recording["sources"][0]["type"] = "command"
    with pytest.raises(InputError, match="line 1: this is not a plain stretch"):
        load(write("cuts.jsonl", lines(cut)))


def test_raven_and_audacity_tables_find_their_audio():
    header = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tSpecies\tNotes\n"
    views = (
        f"{n}\t{view}\t1\t{a}\t{b}\towl\n"
        for n, (a, b) in enumerate(SEGMENTS)
        for view in ("Waveform 1", "Spectrogram 1")
    )
    write("set/night.Table.1.selections.txt", header + "".join(views))
    write("set/dawn.txt", "0.000000\t0.500000\twren\n\\\t100.0\t900.0\n0.500000\t1.500000\twren\n")
    for name, file in (("night", "set/night.Table.1.selections.txt"), ("dawn", "set/dawn.txt")):
        sound(f"set/{name}.wav")
        assert (load(file).files, load(file).segments.tolist()) == ([f"set/{name}.wav"] * 2, SEGMENTS)


def test_a_hugging_face_audio_folder():
    for part in ("train", "test"):
        sound(f"set/{part}/a.wav")
        write(f"set/{part}/metadata.csv", f"file_name,label,speaker\na.wav,x,{part}er\n")
    sound("set/train/extra.wav")
    table = load("set")
    assert table.rows[["path", "split"]].to_numpy().tolist() == [
        ["test/a.wav", "test"],
        ["train/a.wav", "train"],
    ]
    assert (table.groups, codes(table)) == (("speaker",), {"ignored-files": "warning"})


@pytest.mark.usefixtures("flags")
def test_deep_folders_ask_which_level_is_the_label():
    for name in ("mon/s1/dog/a.wav", "tue/s2/cat/b.wav"):
        write(f"set/{name}", "")
    with pytest.raises(InputError, match=r"Which level.*'\{label\}/\*' if it is 'dog'"):
        load("set")
    assert load("set", pattern="{label}/*").rows["label"].tolist() == ["dog", "cat"]


@pytest.mark.parametrize("folders", [("fold1", "fold2"), ("train_data", "Testing_set")])
def test_folders_of_folds_or_of_a_split_are_no_classes(folders):
    for folder in folders:
        write(f"set/{folder}/a.wav", "")
    with pytest.raises(InputError, match="no labels"):
        load("set")


def test_the_official_split_of_speech_commands_and_the_class_names_of_esc():
    for name in ("yes/0a_nohash_0.wav", "yes/0b_nohash_0.wav", "no/0c_nohash_0.wav"):
        write(f"words/{name}", "")
    write("words/validation_list.txt", "yes/0b_nohash_0.wav\n")
    write("words/testing_list.txt", "no/0c_nohash_0.wav\n")
    assert load("words", layout="speech-commands").rows["split"].tolist() == ["test", "train", "validation"]
    sound("esc/audio/1-100032-A-0.wav")
    write("esc/meta/esc50.csv", "filename,fold,target,category,src_file\n1-100032-A-0.wav,1,0,dog,100032\n")
    for table in (load("esc", layout="esc"), load("esc/meta/esc50.csv")):
        assert (table.rows["label"].tolist(), table.files) == (["dog"], ["esc/audio/1-100032-A-0.wav"])


def test_kaldi_segments_with_a_channel_and_an_open_end():
    write("k/wav.scp", "r a.wav\n")
    write("k/segments", "u1 r 0 0.5 1\nu2 r 0.5 -1.00 0\n")
    table = load("k", labelled=False)
    assert (table.segments.tolist(), table.channels) == ([[0, 0.5], [0.5, np.inf]], [1, 0])


@pytest.mark.usefixtures("flags")
def test_two_corpora_with_the_same_speaker_ids_keep_their_given_split():
    rng = np.random.default_rng(0)
    rows = pd.concat(
        [predictions(speakers=range(4)).assign(corpus=name) for name in ("a", "b")], ignore_index=True
    )
    rows = rows.drop(columns=["prediction", "path"]).assign(
        **{f"f{n}": rng.normal(rows.index % 3) for n in range(3)}
    )
    assert codes(load(rows))["speakers-joined"] == "warning"
    given = rows.assign(split=np.where(rows.corpus == "a", "train", "test"))
    with pytest.raises(InputError, match=r"--group corpus\+speaker"):
        load(given)
    for table, options, split in (
        (given, {}, "the given split"),
        (rows, {"fold": "corpus"}, "the 2 given folds"),
    ):
        result = voxeval.evaluate(table, group="corpus+speaker", models="knn", **options)
        assert result.settings.training.split == split
        assert not {"error", "warning"} & set(codes(result).values())
    assert result.n_groups == 8


@pytest.mark.usefixtures("flags")
def test_leaving_many_clips_out_is_never_advised():
    with pytest.raises(InputError, match="--audio-dir") as caught:
        voxeval.extract_features(PLAIN)
    assert "--skip-unreadable" not in str(caught.value)


def test_lists_and_bytes_in_cells_give_no_traceback():
    rows = predictions().assign(recording=lambda rows: (rows.speaker + rows.label).map(str.encode))
    rows.assign(words=[["a", "b"], []] * 180, blob=b"\xff\x00").to_parquet("t.parquet")
    assert voxeval.score("t.parquet", vote="recording").n_clips == 36


def test_a_table_is_saved_to_another_drive(monkeypatch):
    def refuse(*_):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    monkeypatch.setattr(os.path, "relpath", refuse)
    load(PLAIN).save("out/t.csv")
    assert pd.read_csv("out/t.csv").path[0] == Path("a.wav").absolute().as_posix()


@pytest.mark.slow
def test_output_in_a_windows_code_page():
    predictions().replace("sad", "悲しい").to_csv("t.csv", index=False)
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [sys.executable, "-m", "voxeval", "score", "t.csv"], env=environment, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
