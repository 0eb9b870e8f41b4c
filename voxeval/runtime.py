"""Where work runs: on how many threads or on which cluster, and with which cache."""

import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from voxeval.errors import InputError, require

Task = TypeVar("Task")
Result = TypeVar("Result")
_PATIENCE = 10  # seconds


@dataclass(frozen=True)
class Runtime:
    """Options that change how fast a result comes, never the result."""

    jobs: int | None = None
    cache_dir: str | os.PathLike[str] | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"jobs is {self.jobs}. Use 1 or more, or leave it out to use all cores.")

    @property
    def cache_folder(self) -> Path:
        from platformdirs import user_cache_path

        return Path(self.cache_dir or os.environ.get("VOXEVAL_CACHE_DIR") or user_cache_path("voxeval"))

    @property
    def local(self) -> "Runtime":
        """The same without the cluster, for work whose input is too large to be worth sending."""
        return replace(self, scheduler=None)

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task], doing: str) -> Iterator[Result]:
        """Yield results in order. A terminal shows progress."""
        if not tasks:
            return
        results = (
            _on_threads(work, tasks, self.jobs)
            if self.scheduler is None
            else _on_cluster(work, tasks, self.scheduler)
        )
        with closing(results):
            if sys.stderr is None or not sys.stderr.isatty():
                yield from results
                return
            from rich.console import Console
            from rich.progress import track

            yield from track(results, doing, total=len(tasks), console=Console(stderr=True), transient=True)


# Numeric libraries get one thread each, so that their sums round alike at any number of jobs or workers.


def _on_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None
) -> Generator[Result, None, None]:
    from concurrent.futures import ThreadPoolExecutor

    from joblib import cpu_count

    libraries = _libraries(len(sys.modules))
    openmp = libraries.select(user_api="openmp")  # it keeps a limit for each thread apart
    pool = ThreadPoolExecutor(
        cpu_count() if jobs in (None, -1) else jobs, initializer=lambda: openmp.limit(limits=1)
    )
    with libraries.limit(limits=1):
        try:
            yield from pool.map(work, tasks)
        finally:
            pool.shutdown(cancel_futures=True)


@lru_cache(1)
def _libraries(n_modules: int) -> Any:
    """Looking for them takes milliseconds, so look again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _on_cluster(
    work: Callable[[Task], Result], tasks: Sequence[Task], address: str
) -> Generator[Result, None, None]:
    dask = require("distributed", "dask", "A scheduler")
    try:
        client = dask.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _PATIENCE)
            # As a task, the function and its data are sent once, and are made again if their worker dies.
            shared = client.submit(partial(_given, work), pure=False)
            for future in [
                client.submit(partial(_single_threaded, task), shared, pure=False) for task in tasks
            ]:
                yield future.result()
        except (TimeoutError, dask.KilledWorker) as error:
            raise InputError(
                f"The cluster at {address} could not do the work: {error} Check its workers' logs."
            ) from None


def _given(value: Result) -> Result:
    return value


def _single_threaded(task: Task, work: Callable[[Task], Result]) -> Result:
    _libraries(len(sys.modules)).limit(
        limits=1
    )  # not undone: the worker's other threads may be at such work too
    return work(task)
