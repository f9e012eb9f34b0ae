"""All parallel work goes through joblib, here."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

Result = TypeVar("Result")


def each_result(
    work: Callable[..., Result],
    shared: tuple[Any, ...],
    tasks: Sequence[tuple[Any, ...]],
    *,
    n_jobs: int | None,
    progress: bool = False,
) -> Iterator[Result]:
    """`work(*shared, *task)` for each task, in the tasks' order."""
    results = Parallel(n_jobs, return_as="generator")(delayed(work)(*shared, *task) for task in tasks)
    return iter(tqdm(results, total=len(tasks))) if progress else results
