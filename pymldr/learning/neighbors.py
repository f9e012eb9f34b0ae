"""Nearest neighbours with one answer: of rows at the same distance the earlier wins, whatever the threads.

scikit-learn's search breaks ties by how its work was divided, and binary features tie all the time.
"""

import numba
import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from pymldr.core.arrays import Matrix, dense

_CELLS_AT_ONCE = 2**21
_TIE = 1e-11  # squared distances that differ by this share of the norms differ only by rounding


def nearest(reference: Matrix, k: int, queries: Matrix | None = None) -> np.ndarray:
    """The positions of each query's k nearest rows, nearest first. Without queries, of each row's nearest others."""
    own = queries is None
    queries = reference if queries is None else queries
    if not sparse.issparse(reference):  # a shift keeps the distances, and their precision far from the origin
        reference, queries = reference - reference[0], dense(queries) - reference[0]
    elif not sparse.issparse(queries):
        queries = sparse.csr_array(queries)
    norms, query_norms = row_norms(reference, squared=True), row_norms(queries, squared=True)
    transposed = sparse.csr_array(reference.T) if sparse.issparse(reference) else reference.T
    found = np.empty((queries.shape[0], min(k, reference.shape[0] - own)), dtype=np.intp)
    step = max(1, _CELLS_AT_ONCE // reference.shape[0])
    for start in range(0, len(found) if found.size else 0, step):
        part = slice(start, start + step)
        products = np.ascontiguousarray(safe_sparse_dot(queries[part], transposed, dense_output=True), dtype=float)
        _keep_nearest(products, norms.astype(float), query_norms[part].astype(float), start if own else -1, found[part])
    return found


def group_sums(groups: np.ndarray, table: Matrix) -> Matrix:
    """For each row of `groups`, the sum of those rows of the table."""
    starts = np.arange(len(groups) + 1) * groups.shape[1]
    return (
        sparse.csr_array((np.ones(groups.size, np.int32), groups.ravel(), starts), (len(groups), table.shape[0]))
        @ table
    )


@numba.njit(cache=True, nogil=True)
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
                    best[place], found[query, place] = best[place - 1], found[query, place - 1]
                    place -= 1
                best[place], found[query, place] = distance, row
