"""All parallel work goes through joblib, here."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from joblib import parallel_config
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Result = TypeVar("Result")


class Workers:
    """Runs tasks that all need the same large arguments. A Dask worker gets those once, however often `map` is called.

    Keep the tasks themselves small: joblib places a large one on a single worker, and loses it if that one dies.
    """

    def __init__(self, shared: tuple[Any, ...], n_jobs: int | None, *, threads: bool = False) -> None:
        self._settings = {"n_jobs": n_jobs, "prefer": "threads" if threads else None}
        self._client = _cluster(n_jobs)
        self._shared = shared
        if self._client is not None:
            self._shared = self._client.scatter([_Parcel(shared)], broadcast=True, hash=False)[0]

    def map(
        self, work: Callable[..., Result], tasks: Iterable[Sequence[Any]], *, ordered: bool = True
    ) -> Iterator[Result]:
        """`work(*shared, *task)` for each task."""
        parallel = Parallel(**self._settings, return_as="generator" if ordered else "generator_unordered")
        if self._client is None:
            return parallel(delayed(work)(*self._shared, *task) for task in tasks)
        return parallel(delayed(_on_cluster)(work, self._shared, *task) for task in tasks)


def _cluster(n_jobs: int | None) -> Any:
    """The client, if joblib is to send the work to Dask."""
    return None if n_jobs == 1 else getattr(get_active_backend()[0], "client", None)


class _Parcel:
    """Keeps Dask from taking the arguments apart."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.arguments = arguments


def _on_cluster(work: Callable[..., Result], parcel: _Parcel, *task: Any) -> Result:
    # Dask's backend would otherwise also take over every inner loop that the user never asked to be parallel.
    with parallel_config("sequential"):
        return work(*parcel.arguments, *task)


def each_result(
    work: Callable[..., Result],
    shared: tuple[Any, ...],
    tasks: Sequence[tuple[Any, ...]],
    *,
    n_jobs: int | None,
    progress: bool = False,
    threads: bool = False,
) -> list[Result]:
    """`work(*shared, *task)` for each task, in the tasks' order."""
    if _cluster(n_jobs) is None:
        results = Workers(shared, n_jobs, threads=threads).map(work, tasks)
    else:
        results = Workers((work, shared, tasks), n_jobs).map(_do_task, [(place,) for place in range(len(tasks))])
    return list(tqdm(results, total=len(tasks)) if progress else results)


def _do_task(work: Callable[..., Result], shared: tuple[Any, ...], tasks: Sequence[Any], place: int) -> Result:
    return work(*shared, *tasks[place])


class _OneBlasThread:
    """A context for many small products. NumPy and SciPy each have a pool of threads, and in turns the two fight.

    The limit holds for the whole process, so the first thread in sets it and the last one out lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._controller: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._controller = self._controller or ThreadpoolController()
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
