"""Where work runs: on how many threads or on which cluster, and with which cache."""

import atexit
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from voxeval.errors import InputError, require

Item = TypeVar("Item")
Output = TypeVar("Output")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_PATIENCE = 10  # seconds
_LARGEST_BATCH = 64
# Otherwise glibc hands each clip's arrays back to the system, and a worker spends a third of its time on that.
_KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_ITEMS_FOR_PROCESSES = 1000  # with fewer, starting them costs more than it saves


@dataclass(frozen=True)
class Runtime:
    """Options that change how fast a result comes, never the result.

    ``preload`` names modules that are needed later. They are imported while worker processes are busy.
    """

    jobs: int | None = None
    cache_dir: str | os.PathLike[str] | None = None
    scheduler: str | None = None
    preload: tuple[str, ...] = ()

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

    @property
    def workers(self) -> int:
        from loky import cpu_count

        return self.jobs if self.jobs and self.jobs > 0 else int(cpu_count())

    def _wants_processes(self, n_items: int) -> bool:
        from multiprocessing import current_process

        may_have_children = not current_process().daemon
        return (
            n_items >= _ITEMS_FOR_PROCESSES
            and self.scheduler is None
            and self.workers > 1
            and may_have_children
        )

    def map_items(
        self,
        work: Callable[[Sequence[Item]], list[Output]],
        items: Sequence[Item],
        doing: str,
        weight: int = 1,
    ) -> Iterator[Output]:
        """Work through small items in batches, each of which takes about ``weight`` times as long as a clip.

        Very many go to processes, as Python's lock holds threads up.
        """
        size = min(_LARGEST_BATCH, 1 + len(items) // 32)
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        for results in self.map(work, batches, doing, processes=self._wants_processes(weight * len(items))):
            yield from results

    def map(
        self, work: Callable[[Item], Output], tasks: Sequence[Item], doing: str, *, processes: bool = False
    ) -> Iterator[Output]:
        """Yield results in order. A terminal shows progress."""
        if not tasks:
            return
        jobs = self.workers
        if self.scheduler is not None:
            results = _on_cluster(work, tasks, self.scheduler)
        elif processes:
            results = _on_processes(work, tasks, jobs, self.preload)
        else:
            results = _on_threads(work, tasks, jobs)
        with closing(results):
            yield from with_progress(results, len(tasks), doing)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Loading the libraries makes a million objects that are never garbage, and that the collector would walk."""
    earlier = gc.get_threshold()
    gc.set_threshold(100_000, 50)
    try:
        yield
    finally:
        gc.set_threshold(*earlier)


def with_progress(results: Iterable[Output], total: int, doing: str) -> Iterable[Output]:
    if sys.stderr is None or not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.progress import track

    return track(results, doing, total=total, console=Console(stderr=True), transient=True)


# Numeric libraries get one thread each, so that their sums round alike at any number of jobs or workers.


def _on_threads(
    work: Callable[[Item], Output], tasks: Sequence[Item], jobs: int
) -> Generator[Output, None, None]:
    from concurrent.futures import ThreadPoolExecutor

    libraries = _numeric_libraries(tuple(sys.modules))
    openmp = libraries.select(user_api="openmp")  # it keeps a limit for each thread apart
    pool = ThreadPoolExecutor(jobs, initializer=lambda: openmp.limit(limits=1))
    with libraries.limit(limits=1):
        try:
            yield from pool.map(work, tasks)
        finally:
            pool.shutdown(cancel_futures=True)


@lru_cache(1)
def _numeric_libraries(_modules: tuple[str, ...]) -> Any:
    """The search takes longer than many a job, and only an import can bring another library."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@lru_cache(1)
def _pool(jobs: int) -> Any:
    """Unlike the standard library's workers, loky's do not run the caller's script again."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        jobs, timeout=_PATIENCE, initializer=_follow, initargs=(os.getpid(),), env=ONE_THREAD | _KEEP_HEAP
    )


atexit.register(_pool.cache_clear)  # collected any later, the pool would print an error


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it: a worker would else wait for ever to hand in its result."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _on_processes(
    work: Callable[[Item], Output], tasks: Sequence[Item], jobs: int, preload: Sequence[str]
) -> Generator[Output, None, None]:
    from loky import BrokenProcessPool

    futures: list[Any] = []
    done = 0
    try:
        futures = [_pool(jobs).submit(work, task) for task in tasks][::-1]
        for module in preload:
            import_module(module)
        while futures:
            yield futures.pop().result()
            done += 1
    except (BrokenProcessPool, OSError, NotImplementedError):  # a worker was killed, or none can start
        _pool.cache_clear()
        yield from _on_threads(work, tasks[done:], jobs)
    finally:
        for future in futures:
            future.cancel()


def _on_cluster(
    work: Callable[[Item], Output], tasks: Sequence[Item], address: str
) -> Generator[Output, None, None]:
    from cloudpickle import dumps, loads  # Dask would send only the names of a user's own functions

    dask = require("distributed", "dask", "A scheduler")
    try:
        client = dask.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _PATIENCE)
            # As a task, the function and its data are sent once, and are made again if their worker dies.
            shared = client.submit(partial(loads, dumps(work)), pure=False)
            for future in [
                client.submit(partial(_single_threaded, dumps(task)), shared, pure=False) for task in tasks
            ]:
                yield future.result()
        except (TimeoutError, dask.KilledWorker) as error:
            raise InputError(
                f"The cluster at {address} could not do the work: {error} Check its workers' logs."
            ) from None


def _single_threaded(task: bytes, work: Callable[[Any], Output]) -> Output:
    from cloudpickle import loads
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)  # not undone: the worker's other threads may be at such work too
    return work(loads(task))
