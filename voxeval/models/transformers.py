"""Transformers that learn from data, and so are fitted inside each training fold: a codebook, PCA and t-SNE."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from voxeval.errors import InputError, require
from voxeval.features.bag import BagFrames
from voxeval.features.extractor import Extractor
from voxeval.metrics.inputs import Array

_FRAMES_A_CODEWORD = 150


class BagOfFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn each clip's frames into the share of them that lies nearest to each of some k-means centres.

    ``X`` holds an array of frames by features for each clip. Clips may differ in length.

    Parameters
    ----------
    n_codewords : int
        The number of centres.
    seed : int
        Decides which frames they are learnt from.

    Examples
    --------
    >>> clips = [np.zeros((3, 2)), np.ones((1, 2))]
    >>> sorted(BagOfFeatures(2).fit(clips).transform([np.vstack(clips)])[0].tolist())
    [0.25, 0.75]
    """

    def __init__(self, n_codewords: int = 128, seed: int = 0) -> None:
        self.n_codewords, self.seed = n_codewords, seed

    def fit(self, X: Sequence[Array], y: Any = None) -> Self:
        from sklearn.cluster import KMeans

        rng, each = np.random.default_rng(self.seed), -(-_FRAMES_A_CODEWORD * self.n_codewords // len(X))
        frames = np.concatenate([clip[rng.permutation(len(clip))[:each]] for clip in X])
        self.scale_ = frames.std(axis=0) + 1e-6
        means = KMeans(self.n_codewords, n_init=1, max_iter=25, random_state=self.seed)
        self.centres_ = means.fit(frames / self.scale_).cluster_centers_
        return self

    def transform(self, X: Sequence[Array]) -> Array:
        check_is_fitted(self)
        axes, offsets = (self.centres_ / self.scale_).T, np.vecdot(self.centres_, self.centres_) / 2
        nearest = ((clip @ axes - offsets).argmax(axis=1) for clip in X)
        return np.stack([np.bincount(words, minlength=self.n_codewords) / len(words) for words in nearest])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class TsneEmbedding(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embed the training rows in two dimensions, and place new rows among them without moving any.

    It needs the ``tsne`` extra.

    Parameters
    ----------
    perplexity : float
        About how many neighbours a row attends to; at most a third of the rows.
    seed : int
        Decides the embedding.

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal(size=(30, 5))
    >>> TsneEmbedding().fit(rows[:20]).transform(rows[20:]).shape
    (10, 2)
    """

    def __init__(self, perplexity: float = 30, seed: int = 0) -> None:
        self.perplexity, self.seed = perplexity, seed

    def fit(self, X: Array, y: Any = None) -> Self:
        rows = validate_data(self, X, dtype=np.float64, ensure_min_samples=4, ensure_min_features=2)
        perplexity = min(self.perplexity, (len(rows) - 1) / 3)
        tsne = require("openTSNE", "tsne", "t-SNE").TSNE(
            perplexity=perplexity, random_state=self.seed, n_jobs=1
        )
        self.embedding_ = tsne.fit(rows.copy())
        # openTSNE centres the embedding when it first places new rows; the training rows must be there already.
        self.embedding_ -= (np.max(self.embedding_, axis=0) + np.min(self.embedding_, axis=0)) / 2
        self.positions_ = {row.tobytes(): position for position, row in enumerate(rows)}
        return self

    def transform(self, X: Array) -> Array:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        known = np.array([self.positions_.get(row.tobytes(), -1) for row in rows])
        points: Array = np.array(self.embedding_)[known]
        if (known < 0).any():
            points[known < 0] = self.embedding_.transform(rows[known < 0])
        return points


def transformer_for(extractor: Extractor, reduce: str | None, seed: int) -> Any:
    """Return what has to be learnt before the model, or None."""
    steps: list[Any] = (
        [BagOfFeatures(extractor.n_codewords, seed)] if isinstance(extractor, BagFrames) else []
    )
    if reduce in ("tsne", "t-sne"):
        require("openTSNE", "tsne", "t-SNE")
        # Between histograms, the distance of the roots is the fitting one (Hellinger's).
        steps += [FunctionTransformer(np.sqrt) if steps else StandardScaler(), TsneEmbedding(seed=seed)]
    elif match := re.fullmatch(r"pca(?::([1-9]\d{0,5}))?", reduce or ""):
        from sklearn.decomposition import PCA

        steps += [StandardScaler(), PCA(int(match[1]) if match[1] else 0.95, svd_solver="full")]
    elif reduce is not None:
        raise InputError(
            f"reduce is {reduce!r}. Use pca (95% of the variance), pca:N for N components, or tsne."
        )
    return make_pipeline(*steps) if steps else None
