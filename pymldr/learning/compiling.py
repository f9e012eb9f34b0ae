"""All compiling goes through numba, here."""

import pickle
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler import Compiler
from numba.extending import register_jitable

_QUIET_SECONDS = 2.0
_DEFAULTS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(
    function: Callable[..., Any] | None = None, /, *, inner: bool = False, allocates: bool | None = None, **options: Any
) -> Any:
    """`numba.njit` with these options, without the GIL, dividing as NumPy does, and cached if any folder allows it.

    An `inner` function is compiled only for compiled callers, which is quicker; from Python it stays plain Python.
    Unless a function `allocates`, as by default only the others do, it counts no references to arrays. It then
    compiles and runs faster, but must neither make nor return an array.
    """
    if function is None:
        return partial(compiled, inner=inner, allocates=allocates, **options)
    options = {
        **_DEFAULTS,
        "pipeline_class": _Announcing,
        "_nrt": not inner if allocates is None else allocates,
        **options,
    }
    if inner:
        return register_jitable(**options)(function)
    # numba names the cache after this, and by itself would miss an edit to a callee or a constant in another file.
    function.__qualname__ += f"_{_checksum():08x}"
    dispatcher = numba.njit(**options)(function)
    try:
        dispatcher._cache = _ForgivingCache(function)
    except RuntimeError:  # no folder is writable
        _Announcing.is_kept = False
    return dispatcher


def sources() -> list[Path]:
    """The files in which an edit renews the cache. Compiled code may use only what these define."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return [file for file in files if file.is_file() and b"@compiled" in file.read_bytes()]


@cache
def _checksum() -> int:
    return zlib.crc32(b"".join(file.read_bytes() for file in [Path(__file__), *sources()]))


class _ForgivingCache(FunctionCache):
    """A crash or a full disk leaves files empty or cut short. Then the function is compiled again."""

    def load_overload(self, sig: object, target_context: object) -> object:
        try:
            return super().load_overload(sig, target_context)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(sig, data)


class _Announcing(Compiler):
    """Explains a long wait, once. numba runs one compiler at a time, and none for what it finds in the cache.

    The clock is read between functions and not by a thread, from which R's console must not be written to.
    """

    is_kept: ClassVar[bool] = True
    _has_spoken: ClassVar[bool] = False
    _spent: ClassVar[float] = 0.0
    _since: ClassVar[float] = 0.0
    _depth: ClassVar[int] = 0  # a callee is compiled within its caller

    def compile_extra(self, func: Any) -> Any:
        self._step(1)
        try:
            return super().compile_extra(func)
        finally:
            self._step(-1)

    @classmethod
    def _step(cls, change: int) -> None:
        now = time.perf_counter()
        cls._spent += now - cls._since if cls._depth else 0
        cls._since = now
        cls._depth = cls._depth + change
        if cls._spent >= _QUIET_SECONDS and not cls._has_spoken:
            cls._has_spoken = True
            outlook = "this happens once" if cls.is_kept else "set NUMBA_CACHE_DIR to a writable folder to keep them"
            print(f"pymldr is compiling its inner loops for this machine; {outlook}.", file=sys.stderr, flush=True)
