"""Where work runs: how many threads, which cache, and whether progress is shown."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from voxeval.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Runtime:
    """Options that change how fast a result comes, never the result."""

    jobs: int | None = None
    cache_dir: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"jobs is {self.jobs}. Use 1 or more, or leave it out to use all cores.")

    @property
    def cache_folder(self) -> Path:
        from platformdirs import user_cache_path

        return Path(self.cache_dir or os.environ.get("VOXEVAL_CACHE_DIR") or user_cache_path("voxeval"))

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task], doing: str) -> Iterator[Result]:
        """Yield results in order. A terminal shows progress."""
        from joblib import Parallel, delayed
        from threadpoolctl import ThreadpoolController

        def single_threaded(task: Task) -> Result:
            with openmp.limit(limits=1):  # OpenMP keeps its limit for each thread apart
                return work(task)

        if not tasks:
            return
        # Numeric libraries get one thread each: their sums then round alike at any number of jobs.
        libraries = ThreadpoolController()
        openmp = libraries.select(user_api="openmp")
        with libraries.limit(limits=1):
            pool = Parallel(self.jobs or -1, prefer="threads", return_as="generator")
            results = pool(delayed(single_threaded)(task) for task in tasks)
            if sys.stderr is not None and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import track

                results = track(
                    results, doing, total=len(tasks), console=Console(stderr=True), transient=True
                )
            yield from results
