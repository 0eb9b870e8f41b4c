"""``module:function``: a team's own encoder. Nothing says when it has changed, so it is never cached."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from voxeval.audio.source import Samples
from voxeval.errors import InputError
from voxeval.features.extractor import NOT_A_SETTING, Extractor
from voxeval.importing import failing_as, find, own_modules
from voxeval.sending import pickled_by_value

_ONE_AT_A_TIME = threading.Lock()  # it was not written for threads, and may load its model on the first call


@dataclass(frozen=True, kw_only=True)
class OwnEncoder(Extractor):
    function: Callable[[Samples, int], Any] | None = field(default=None, metadata=NOT_A_SETTING)

    uses_model = True

    def __post_init__(self) -> None:
        super().__post_init__()
        module, _, name = self.features.partition(":")
        if not module or not all(part.isidentifier() for part in name.split(".")):
            raise InputError(
                f"The feature set {self.features!r} cannot be read. Write hf:NAME or module:function."
            )

    @contextmanager
    def opened(self, folder: Path = Path()) -> Iterator[Self]:
        if self.function is not None:
            yield self
            return
        with own_modules(folder):
            with failing_as(self.features, "encoder"):
                function = find(self.features)
            if not callable(function) or isinstance(function, type):
                raise InputError(
                    f"{self.features} is not a function. Name one that takes (samples, sample_rate)."
                )
            with pickled_by_value(folder):
                yield replace(self, function=function)

    def columns_of(self, width: int) -> dict[str, int]:
        return {"embedding": width}

    def extract(self, samples: Samples) -> Any:
        with self.opened() as opened, _ONE_AT_A_TIME, failing_as(self.features, "encoder"):
            assert opened.function is not None
            values = opened.function(samples, self.sample_rate)
            # A torch tensor may be on a GPU or have a gradient. The copy is as an encoder may reuse its buffer.
            return np.array(values.tolist() if hasattr(values, "detach") else values)
