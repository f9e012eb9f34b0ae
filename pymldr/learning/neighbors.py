"""Nearest neighbours with one answer: of rows at the same distance the earlier wins, whatever the threads.

scikit-learn's search breaks ties by how its work was divided, and binary features tie all the time.
"""

import math

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from pymldr.core.arrays import Matrix, dense
from pymldr.core.errors import PymldrWarning, warn
from pymldr.learning.compiling import compiled

_CELLS_AT_ONCE = 2**21
_MANY_PAIRS = 10**10
_ROWS_FOR_CENTRE = 15
_TIE = 1e-11  # squared distances that differ by this share of the norms differ only by rounding


def nearest(reference: Matrix, k: int, queries: Matrix | None = None) -> np.ndarray:
    """The positions of each query's k nearest rows, nearest first. Without queries, of each row's nearest others."""
    own = queries is None
    queries = reference if queries is None else queries
    for rows in (reference,) if own else (reference, queries):
        _check_size(rows)
    if queries.shape[0] * reference.shape[0] > _MANY_PAIRS:
        warn(
            f"finding nearest neighbours compares {queries.shape[0]:,} × {reference.shape[0]:,} rows, and twice the "
            "rows take four times as long. Use a sample, or a method without neighbours, such as LinearClassifier "
            "or MLROS.",
            PymldrWarning,
        )
    if not sparse.issparse(reference):  # a shift keeps the distances, and their precision far from the origin
        some = np.sort(reference[:: len(reference) // _ROWS_FOR_CENTRE + 1], axis=0)
        centre = some[len(some) // 2]  # a median, since an outlier as the origin would drown all other distances
        reference = reference - centre
        queries = dense(queries) - centre
    elif not sparse.issparse(queries):
        queries = sparse.csr_array(queries)
    norms = row_norms(reference, squared=True)
    query_norms = row_norms(queries, squared=True)
    transposed = sparse.csr_array(reference.T) if sparse.issparse(reference) else reference.T
    found = np.zeros((queries.shape[0], min(k, reference.shape[0] - own)), dtype=np.intp)
    step = max(1, _CELLS_AT_ONCE // reference.shape[0])
    for start in range(0, len(found) if found.size else 0, step):
        part = slice(start, start + step)
        products = np.ascontiguousarray(safe_sparse_dot(queries[part], transposed, dense_output=True), dtype=float)
        _keep_nearest(products, norms.astype(float), query_norms[part].astype(float), start if own else -1, found[part])
    return found


def _check_size(rows: Matrix) -> None:
    """A row at a distance that is not finite could be nobody's neighbour, and there might be fewer than k others."""
    values = rows if isinstance(rows, np.ndarray) else sparse.csr_array(rows).data
    largest = max(float(values.max(initial=0)), -float(values.min(initial=0)))
    limit = math.sqrt(float(np.finfo(np.result_type(values, np.float32)).max) / 16 / max(1, rows.shape[1]))
    if not largest <= limit:
        raise ValueError(
            f"a feature value is too large to find nearest neighbours: its size, after any scaling, is {largest:.3g}, "
            f"and distances overflow above {limit:.1g}; correct or drop such values, or scale that feature down."
        )


def group_sums(groups: np.ndarray, table: Matrix) -> Matrix:
    """For each row of `groups`, the sum of those rows of the table."""
    starts = np.arange(len(groups) + 1) * groups.shape[1]
    return (
        sparse.csr_array((np.ones(groups.size, np.int32), groups.ravel(), starts), (len(groups), table.shape[0]))
        @ table
    )


@compiled
def _keep_nearest(
    products: np.ndarray, norms: np.ndarray, query_norms: np.ndarray, first_own: int, found: np.ndarray
) -> None:
    k = found.shape[1]
    best = np.empty(k)
    for query in range(len(products)):
        best[:] = np.inf
        for row in range(len(norms)):
            distance = norms[row] - 2 * products[query, row]
            padded = distance + _TIE * (norms[row] + query_norms[query])
            if padded < best[k - 1] and not (first_own >= 0 and row == first_own + query):
                place = k - 1
                while place and padded < best[place - 1]:
                    best[place] = best[place - 1]
                    found[query, place] = found[query, place - 1]
                    place -= 1
                best[place] = distance
                found[query, place] = row
