"""The bytes of a MAT file -> its variables, within the limits."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from pymldr.core.errors import FormatError
from pymldr.formats.limits import Limits, check_limit

_HEADER = 128
_BYTE_ORDERS = {b"\0\1IM": "<", b"\1\0MI": ">"}
_MATRIX, _COMPRESSED = 14, 15
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}  # the types of elements that hold numbers or text
_CHARACTERS, _SPARSE, _LAST_NUMERIC, _OBJECT = 4, 5, 15, 17  # classes of matrices
_IS_COMPLEX = 1 << 11
_SAVE_AGAIN = "Load it in MATLAB or Octave, and write it again with save('data.mat', '-v7')."


def variables(raw: bytes, limits: Limits) -> dict[str, Any]:
    """The fields of a struct are variables too, as in "train.X"."""
    from scipy.io import loadmat

    if raw[124:_HEADER] in (b"\0\2IM", b"\2\0MI") or raw.startswith(b"\x89HDF"):
        raise FormatError(f"it is in MATLAB's format 7.3 (HDF5), which cannot be read. {_SAVE_AGAIN}")
    if (order := _BYTE_ORDERS.get(raw[124:_HEADER])) is None:
        raise FormatError(f"it is not in MATLAB's binary format of versions 5 to 7. {_SAVE_AGAIN}")
    try:
        return dict(_flattened(loadmat(_unpacked(raw, order, limits), spmatrix=False)))
    except FormatError:
        raise
    except Exception as error:  # SciPy has no one error for damage
        raise FormatError(f"it is damaged or cut short. Get it again. {_SAVE_AGAIN}") from error


def _unpacked(raw: bytes, order: str, limits: Limits) -> io.BytesIO:
    """The same file without compression, as SciPy would unpack any size."""
    file, values = io.BytesIO(), 0
    file.write(raw[:_HEADER])
    for kind, body in _elements(memoryview(raw)[_HEADER:], order):
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            kind, size = struct.unpack(f"{order}II", stream.decompress(body, 8))
            total = file.tell() + size
            check_limit(limits, "decompressed_bytes", total, f"it unpacks to {total:,} bytes or more")
            body = memoryview(stream.decompress(stream.unconsumed_tail, size + 8))
            if not stream.eof:
                raise ValueError
        values += _count_values(body, order)
        check_limit(limits, "decompressed_bytes", 8 * values, f"its values take {8 * values:,} bytes or more")
        file.write(struct.pack(f"{order}II", kind, len(body)))
        file.write(body)
    file.seek(0)
    return file


def _elements(rest: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while rest:
        kind, size = struct.unpack_from(f"{order}II", rest)
        start, (short_size, short_kind) = 8, divmod(kind, 2**16)
        if short_size:  # up to four bytes share the place of their tag
            start, size, kind = 4, short_size, short_kind
        if start + size > (8 if short_size else len(rest)) or kind not in (*_PLAIN, _MATRIX, _COMPRESSED):
            raise ValueError
        yield kind, rest[start : start + size]
        rest = rest[8 + size if kind == _COMPRESSED else math.ceil((start + size) / 8) * 8 :]


def _count_values(matrix: memoryview, order: str) -> int:
    """As many as its sizes claim. ValueError for parts that do not fit its class, on which SciPy may crash."""
    if not matrix:
        return 0
    kinds, parts = zip(*_elements(matrix, order), strict=True)
    (flags,) = struct.unpack_from(f"{order}I4x", parts[0])
    held_as, is_complex = flags & 0xFF, bool(flags & _IS_COMPLEX)
    shape = [] if held_as == _OBJECT else np.frombuffer(parts[1], f"{order}u4").tolist()
    if len(parts[0]) != 8 or (held_as != _OBJECT and len(shape) < 2):
        raise ValueError
    if _CHARACTERS <= held_as <= _LAST_NUMERIC and (
        len(parts) != 4 + 2 * (held_as == _SPARSE) + is_complex or not _PLAIN.issuperset(kinds)
    ):
        raise ValueError
    inner = sum(_count_values(part, order) for kind, part in zip(kinds, parts, strict=True) if kind == _MATRIX)
    return inner + (0 if held_as == _SPARSE else math.prod(shape)) + max(shape, default=0)


def _flattened(found: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in found.items():
        if sparse.issparse(value):
            value.check_format(full_check=True)  # its indices are used unchecked
            if (np.diff(value.indptr) < 0).any():  # which that check skips if the last is 0
                raise ValueError
            yield prefix + name, value
        elif name.startswith("__") or not isinstance(value, np.ndarray):
            continue
        elif value.dtype.names and value.size == 1:
            yield from _flattened({field: value[field].item() for field in value.dtype.names}, f"{prefix}{name}.")
        else:
            yield prefix + name, value
