from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxeval import InputError, load
from voxeval.data.layouts import LAYOUTS
from voxeval.data.patterns import NamePattern

NAMES = [
    ("ravdess", "Actor_12/03-01-06-02-02-01-12.wav", {"label": "fearful", "speaker": "12", "sex": "female"}),
    ("fsdd", "7_jackson_32.wav", {"label": "7", "speaker": "jackson", "take": "32"}),
    ("emodb", "wav/03a01Fa.wav", {"label": "happy", "speaker": "03", "sex": "male", "text": "a01"}),
    ("crema-d", "1040_ITH_SAD_X.wav", {"emotion": "sad", "speaker": "1040", "intensity": "unspecified"}),
    ("tess", "OAF_neutral/OA_bite_neutral.wav", {"emotion": "neutral", "speaker": "OAF", "word": "bite"}),
    ("savee", "DC/sa01.wav", {"emotion": "sad", "speaker": "DC", "sex": "male"}),
    ("savee", "ALL/KL_su15.wav", {"emotion": "surprised", "speaker": "KL"}),
    ("esc", "001 - Dog bark/1-100032-A.ogg", {"label": "Dog bark", "fold": "1", "recording": "100032"}),
    ("esc", "audio/5-9032-B-14.wav", {"label": "chirping_birds", "fold": "5", "recording": "9032"}),
    ("urbansound8k", "fold5/100032-3-0-0.wav", {"label": "dog_bark", "fold": "5", "recording": "100032"}),
    ("speech-commands", "yes/0a7c2a8d_nohash_0.wav", {"label": "yes", "speaker": "0a7c2a8d"}),
]  # fmt: skip


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


@pytest.mark.parametrize(("layout", "name", "expected"), NAMES)
def test_layouts(tmp_path, layout, name, expected):
    row = load(touch(tmp_path, name), layout=layout).rows.iloc[0]
    assert {column: row[column] for column in expected} == expected


def test_every_layout_is_tested():
    assert {layout for layout, _, _ in NAMES} == set(LAYOUTS)


def test_a_folder_for_each_class_and_junk_is_counted(tmp_path):
    junk = ["cat/._a.wav", "__MACOSX/cat/a.wav", ".DS_Store", "dog/.ipynb_checkpoints/b.wav", "notes.txt"]
    table = load(touch(tmp_path, "cat/a.WAV", "dog/deep/b.flac", *junk))
    assert table.rows[["path", "label"]].to_numpy().tolist() == [
        ["cat/a.WAV", "cat"],
        ["dog/deep/b.flac", "dog"],
    ]
    assert len(table.findings[0].evidence["paths"]) == len(junk)


def test_split_folders_are_not_classes(tmp_path):
    rows = load(touch(tmp_path, "test/cat/a.wav", "train/dog/b.wav")).rows
    assert rows["split"].tolist() == ["test", "train"]
    assert rows["label"].tolist() == ["cat", "dog"]


def test_a_link_back_to_a_parent_ends(tmp_path):
    touch(tmp_path, "cat/a.wav")
    (tmp_path / "cat" / "loop").symlink_to(tmp_path)
    assert len(load(tmp_path)) == 1


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["cat/a.wav", "loose.wav"], {}, r"loose\.wav.*class's folder"),
        (["1_ann_0.wav"], {}, "--layout fsdd"),
        (["1_ann_0.wav", "odd.wav"], {"pattern": "{label}_{speaker}_{take}"}, r"1 of 2 names.*odd\.wav"),
        (["1_ann_lee_0.wav"], {"pattern": "{label}_{speaker}_{take}"}, "in two ways"),
        (["a.wav"], {"layout": "ravdes"}, "Did you mean 'ravdess'"),
        (["a.wav"], {"layout": "fsdd", "pattern": "{label}"}, "only one"),
        (["a.txt"], {}, "no audio files"),
    ],
)
@pytest.mark.usefixtures("flags")
def test_unusable_folders(tmp_path, names, options, message):
    with pytest.raises(InputError, match=message):
        load(touch(tmp_path, *names), **options)


@pytest.mark.parametrize(
    "pattern", ["{label}/{speaker}-{}", "{label}/{speaker}-*.wav", "*\\{label}\\{speaker}-3"]
)
def test_patterns_over_the_path(pattern):
    assert NamePattern(pattern).columns("all/yes/ann-3.WAV") == {"label": "yes", "speaker": "ann"}


@pytest.mark.parametrize("pattern", ["", "label", "{label", "{a}{b}", "{a b}", "{path}"])
def test_bad_patterns(pattern):
    with pytest.raises(InputError, match="cannot be used"):
        NamePattern(pattern)


@given(
    st.lists(st.sampled_from(["{a}", "{b}", "{}", "*", "_", "/", ".", "x", "{", "(", "\\"]), max_size=7),
    st.text("x_/.(", max_size=12),
)
def test_any_pattern_is_refused_or_captures_parts_of_the_name(pieces, name):
    with suppress(InputError):
        columns = NamePattern("".join(pieces)).columns(name)
        assert all(value in name and "/" not in value for value in (columns or {}).values())
