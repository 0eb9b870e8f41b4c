"""What a feature set is: a frozen dataclass of its own settings, which turns one clip into numbers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.audio.settings import check_fields, setting
from voxeval.audio.source import Samples
from voxeval.errors import InputError

NOT_A_SETTING = {"setting": False}  # the metadata of a field that holds what ``opened`` has found


@dataclass(frozen=True, kw_only=True)
class Extractor:
    """The base of feature sets. Subclass it as a frozen dataclass, add settings and define ``extract``.

    The values are cached only if the class has a ``version``, which must change whenever they would.

    Parameters
    ----------
    features : str
        The name that the set is registered under.
    sample_rate : int
        The rate of the samples that ``extract`` is given.
    """

    features: str
    sample_rate: int = setting(16_000, 1000, 384_000)

    version: ClassVar[str | None] = None
    dtype: ClassVar[np.dtype[Any]] = np.dtype(np.float32)
    uses_model: ClassVar[bool] = False  # it then runs on threads, as each process would load a copy

    def __post_init__(self) -> None:
        check_fields(self)

    def extract(self, samples: Samples) -> Any:
        """Return one clip's features, as many for each clip.

        Parameters
        ----------
        samples : ndarray of float32
            The clip in mono, at ``sample_rate``.
        """
        raise NotImplementedError

    @property
    def columns(self) -> dict[str, int]:
        """Each prefix's number of columns, which are named ``PREFIX_0`` and on. Empty for the set's own name."""
        return {}

    def columns_of(self, width: int) -> dict[str, int]:
        """Return the columns, once it is known how many features there are.

        Parameters
        ----------
        width : int
        """
        return self.columns or {self.features: width}

    @classmethod
    def setting_names(cls) -> list[str]:
        """Name what a user may set."""
        return [each.name for each in fields(cls)[1:] if each.metadata.get("setting", True)]

    @property
    def families(self) -> list[str]:
        """The family of each column, for summing importances."""
        return [prefix.replace("_", " ") for prefix, count in self.columns.items() for _ in range(count)]

    @cached_property
    def key(self) -> str | None:
        return self.version and f"{self.version} {asdict(self)}"

    @property
    def rates(self) -> tuple[int, ...]:
        return (self.sample_rate,)

    @contextmanager
    def opened(self, folder: Path = Path()) -> Iterator[Self]:
        """Yield the set with the model or the code that it names, as that is now. Opening it again does nothing.

        Parameters
        ----------
        folder : path
            Where to look.
        """
        yield self

    def prepare(self) -> None:
        """Build what all clips share, before any is decoded."""

    def batch(self, audios: Sequence[Audio]) -> list[Samples]:
        """Return the features of several clips. A set that ``uses_model`` is given many at once.

        Parameters
        ----------
        audios : list of Audio
        """
        return [self(audio) for audio in audios]

    def __call__(self, audio: Audio) -> Samples:
        samples = audio.at(self.sample_rate).copy()  # other stages read the same samples
        values = np.asarray(self.extract(samples))
        if values.dtype.kind not in "biuf":
            raise InputError(
                f"The feature set {self.features} returned {values!s:.60}. Return a list of numbers."
            )
        return values.astype(np.float32).ravel()
