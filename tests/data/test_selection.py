import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxeval import InputError, load
from voxeval.data.selection import parse_filter

ROWS = pd.DataFrame(
    {
        "path": list("abcdef"),
        "label": list("ffffmm"),
        "age": [19, 20, 30, None, 45, 25],
        "speaker": [1, 1, 2, 3, 4, 5],
    }
)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("age=20..30", "bcf"),
        ("age=30..", "ce"),
        ("age!=20..30", "ae"),
        (["age>=20", "age<30"], "bf"),
        (["speaker=1", "speaker=04"], "abe"),
        ("label!=f", "ef"),
        ("label=f & age<25 | label=m & age=40..60", "abe"),
        ({"age": ["..19", 45]}, "ae"),
    ],
)
def test_filters(where, kept):
    assert "".join(load(ROWS, where=where).rows["path"]) == kept


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("age", "cannot be read"),
        ("label>3", "not a number"),
        ("age>old", "Give a number"),
        ("age>99", "no row"),
    ],
)
def test_unusable_filters(where, message):
    with pytest.raises(InputError, match=message):
        load(ROWS, where=where)


@given(
    st.lists(
        st.sampled_from(["age", "label", "f", "20", "..", "=", "<", "!", "&", "|", " ", "\n"]), max_size=9
    ).map("".join)
)
def test_any_filter_keeps_some_rows_or_is_refused(text):
    try:
        kept = load(ROWS, where=[text]).rows["path"]
    except InputError as error:
        kept = None if str(error) else []
    assert kept is None or (0 < len(kept) <= len(ROWS) and parse_filter(text))


def test_a_sample_is_balanced_seeded_and_spread_over_speakers():
    rows = pd.DataFrame(
        {
            "path": [f"{n}" for n in range(100)],
            "label": ["a"] * 80 + ["b"] * 20,
            "speaker": [0] * 70 + [1] * 10 + [2] * 20,
        }
    )
    drawn = load(rows, sample=10).rows
    assert drawn["speaker"].value_counts().to_dict() == {"2": 10, "0": 5, "1": 5}
    assert (
        set(load(rows[::-1], sample=10).rows["path"])
        == set(drawn["path"])
        != set(load(rows, sample=10, sample_seed=1).rows["path"])
    )
    with pytest.raises(InputError, match="'b' has 20 clips"):
        load(rows, sample=21)


def test_a_table_of_speakers_is_joined():
    actors = pd.DataFrame({"ActorID": ["05", "04", "03", "02", "01"], "Sex": list("mmfff")})
    assert load(ROWS, join=actors, join_on="speaker=actorid", label="sex").rows["label"].tolist() == list(
        "ffffmm"
    )
    for faulty, message in (
        (actors[1:], "no row for speaker 5"),
        (pd.concat([actors, actors]), "more than one row"),
    ):
        with pytest.raises(InputError, match=message):
            load(ROWS, join=faulty, join_on="speaker=ActorID")


def test_a_common_voice_table(tmp_path):
    lines = [
        "client_id\tpath\tsentence\tage\tgender",
        'x\ta.mp3\t"Well, he said\ttwenties\tfemale',
        'y\tb.mp3\t"A ""b"""\tfourties\tmale',
    ]
    (tmp_path / "validated.tsv").write_text("\n".join(lines))
    table = load(tmp_path / "validated.tsv", label="gender", group="client_id", audio_dir=tmp_path / "clips")
    assert table.rows["sentence"].tolist() == ['"Well, he said', 'A "b"']
    assert table.files[0] == f"{tmp_path.as_posix()}/clips/a.mp3"
