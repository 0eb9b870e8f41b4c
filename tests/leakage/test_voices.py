"""Groups, independence and mixed sides, told from vectors whose sources are known."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from voxeval.leakage.voices.clusters import infer_groups
from voxeval.leakage.voices.findings import CLEAR_TENDENCY
from voxeval.leakage.voices.mixing import mixing_of
from voxeval.leakage.voices.space import learn_space
from voxeval.leakage.voices.tendency import clustering_tendency
from voxeval.runtime import Runtime

RUNTIME = Runtime(1)


def embeddings(speakers, labels, *, words=0.0, width=96):
    """Each clip is its speaker, its class, how that speaker says that word, and noise."""
    rng = np.random.default_rng(0)
    voices = rng.normal(size=(speakers.max() + 1, width))
    classes = rng.normal(size=(labels.max() + 1, width))
    manners = rng.normal(size=(len(voices), len(classes), width))
    noise = rng.normal(size=(len(labels), width))
    return voices[speakers] + 2 * classes[labels] + words * manners[speakers, labels] + noise


def space_of(vectors, labels, copies=None):
    return learn_space(vectors, labels, np.arange(len(labels)) if copies is None else copies, RUNTIME)


def groups_of(vectors, labels, known=None):
    return infer_groups(
        space_of(vectors, labels), np.arange(len(labels)) if known is None else known, RUNTIME
    )


SPEAKERS, LABELS = np.arange(480) // 40, np.arange(480) % 4
VECTORS = embeddings(SPEAKERS, LABELS)


@pytest.mark.parametrize("words", [0, 0.7])
def test_speakers_with_many_labels_are_found_whole(words):
    groups = groups_of(embeddings(SPEAKERS, LABELS, words=words), LABELS)
    assert adjusted_rand_score(SPEAKERS, groups) > 0.95


def test_speakers_with_one_label_each_are_not_divided():
    groups = groups_of(embeddings(SPEAKERS, SPEAKERS % 2), SPEAKERS % 2)
    assert len(set(zip(SPEAKERS, groups, strict=True))) == 12
    assert len(set(groups)) >= 8


def test_unrelated_clips_stay_in_small_groups_and_do_not_cluster():
    vectors = embeddings(np.arange(480), LABELS)
    assert np.bincount(groups_of(vectors, LABELS)).max() < 48
    assert clustering_tendency(space_of(vectors, LABELS), RUNTIME) < 0.1
    assert clustering_tendency(space_of(VECTORS, LABELS), RUNTIME) > CLEAR_TENDENCY


def test_copies_of_unrelated_clips_are_no_clusters():
    copies = np.arange(600) // 5
    vectors = embeddings(np.arange(120), LABELS[:120])[copies]
    assert clustering_tendency(space_of(vectors, LABELS[copies], copies), RUNTIME) < 0.25


def test_row_order_and_class_names_play_no_part():
    vectors = embeddings(np.arange(480) // 2, LABELS)  # so hard that any change would show
    order = np.random.default_rng(1).permutation(480)
    renamed = np.array(list("dbac"))[LABELS[order]]
    assert adjusted_rand_score(groups_of(vectors, LABELS)[order], groups_of(vectors[order], renamed)) == 1


def test_known_links_hold():
    known = np.arange(480)
    known[-1] = 0
    groups = groups_of(VECTORS, LABELS, known)
    assert groups[0] == groups[-1]


def test_embeddings_may_be_longer_than_the_table():
    assert adjusted_rand_score(SPEAKERS, groups_of(embeddings(SPEAKERS, LABELS, width=600), LABELS)) > 0.95


def test_vectors_that_are_all_alike_show_nothing():
    assert (
        mixing_of(space_of(np.ones((80, 9)), LABELS[:80]), LABELS[:80] % 2, RUNTIME).verdict == "cannot tell"
    )


@pytest.mark.parametrize(
    ("vectors", "sides", "verdict"),
    [
        (VECTORS, np.arange(480) % 5 == 0, "mixed"),
        (VECTORS, np.arange(480) % 5, "mixed"),
        (VECTORS, SPEAKERS < 3, "apart"),
        (VECTORS, SPEAKERS % 4, "apart"),
        (VECTORS, np.arange(480) < 220, "cannot tell"),
        (VECTORS, np.arange(480) < 3, "cannot tell"),
        (embeddings(np.arange(480), LABELS), np.arange(480) % 5 == 0, "cannot tell"),
        (embeddings(SPEAKERS, LABELS, words=0.5), LABELS % 2, "cannot tell"),
    ],
    ids=[
        "by clip",
        "folds by clip",
        "by speaker",
        "folds by speaker",
        "one speaker in six",
        "tiny side",
        "unrelated",
        "by word",
    ],
)
def test_the_verdict_on_the_sides(vectors, sides, verdict):
    assert mixing_of(space_of(vectors, LABELS), sides.astype(int), RUNTIME).verdict == verdict


@pytest.mark.slow
def test_the_approximate_search_of_a_large_table_finds_the_speakers():
    speakers, labels = np.arange(12_000) // 30, np.arange(12_000) % 4
    assert adjusted_rand_score(speakers, groups_of(embeddings(speakers, labels), labels)) > 0.9
