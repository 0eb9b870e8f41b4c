"""Transformers that learn from data, and so are fitted inside each training fold: a codebook, PCA and t-SNE."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from voxeval.errors import InputError, require
from voxeval.features.settings import FeatureSettings
from voxeval.metrics.inputs import Array

_FRAMES_A_CODEWORD = 150


class BagOfFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn each clip's frames into the share of them that lies nearest to each of some k-means centres."""

    def __init__(self, n_codewords: int = 128, seed: int = 0) -> None:
        self.n_codewords, self.seed = n_codewords, seed

    def fit(self, clips: Sequence[Array], labels: Any = None) -> Self:
        from sklearn.cluster import KMeans

        rng, each = np.random.default_rng(self.seed), -(-_FRAMES_A_CODEWORD * self.n_codewords // len(clips))
        frames = np.concatenate([clip[rng.permutation(len(clip))[:each]] for clip in clips])
        self.scale_ = frames.std(axis=0) + 1e-6
        self.centres_ = (
            KMeans(self.n_codewords, n_init=1, max_iter=25, random_state=self.seed)
            .fit(frames / self.scale_)
            .cluster_centers_
        )
        return self

    def transform(self, clips: Sequence[Array]) -> Array:
        axes, offsets = (self.centres_ / self.scale_).T, np.vecdot(self.centres_, self.centres_) / 2
        nearest = ((clip @ axes - offsets).argmax(axis=1) for clip in clips)
        return np.stack([np.bincount(words, minlength=self.n_codewords) / len(words) for words in nearest])


class TsneEmbedding(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embed the training rows in two dimensions, and place new rows among them without moving any."""

    def __init__(self, perplexity: float = 30, seed: int = 0) -> None:
        self.perplexity, self.seed = perplexity, seed

    def fit(self, features: Array, labels: Any = None) -> Self:
        perplexity = min(self.perplexity, (len(features) - 1) / 3)
        tsne = require("openTSNE", "tsne", "t-SNE").TSNE(
            perplexity=perplexity, random_state=self.seed, n_jobs=1
        )
        self.embedding_ = tsne.fit(np.asarray(features))
        # openTSNE centres the embedding when it first places new rows; the training rows must be there already.
        self.embedding_ -= (np.max(self.embedding_, axis=0) + np.min(self.embedding_, axis=0)) / 2
        return self

    def fit_transform(self, features: Array, labels: Any = None) -> Array:
        return np.array(self.fit(features).embedding_)

    def transform(self, features: Array) -> Array:
        return np.array(self.embedding_.transform(np.asarray(features)))


def front_for(settings: FeatureSettings, reduce: str | None, seed: int) -> Any:
    """Return what has to be learnt before the model, or None."""
    steps: list[Any] = (
        [BagOfFeatures(settings.n_codewords, seed)] if settings.features == "bag-of-features" else []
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
