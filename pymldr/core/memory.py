"""The refusal to build something dense that the machine cannot hold."""

import math
import os

from pymldr.core.messages import Message, Remedy


def machine_memory() -> float:
    if not hasattr(os, "sysconf"):  # Windows does not overcommit, so there the allocation itself fails cleanly
        return math.inf
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def require_memory(size: float, what: str, remedy: Remedy | str) -> None:
    """Raise MemoryError if `size` bytes leave no room for the one copy that nearly any use of them makes."""
    memory = machine_memory()
    if size > memory / 2:
        cause = f"{what} would take {size / 1e9:,.1f} GB, more than half of this machine's {memory / 1e9:,.1f} GB;"
        raise MemoryError(Message(cause, remedy))
