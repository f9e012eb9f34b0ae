"""Bytes and text from and to files, compressed or not."""

import bz2
import gzip
import lzma
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pymldr.core.errors import FormatError

COMPRESSIONS: dict[str, Callable[..., Any]] = {
    ".gz": lambda file, mode: gzip.GzipFile("", mode, 6, file, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def read_bytes(path: Path) -> bytes:
    opener = COMPRESSIONS.get(path.suffix.lower())
    with path.open("rb") as file:
        if opener is None:
            return file.read()
        try:
            return opener(file, "rb").read()
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise FormatError(
                f"it is not a whole {path.suffix} file ({error}). Get it again, or drop the suffix if it is "
                "not compressed.",
                path=path,
            ) from error


def read_text(path: Path, encoding: str | None) -> str:
    """The one place where bytes become text."""
    raw = read_bytes(path)
    if encoding is not None:
        try:
            return raw.decode(encoding).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = raw.count(b"\n", 0, error.start) + 1
            raise FormatError(f"this is not {encoding} text; pass another encoding=.", path=path, line=line) from None
    from charset_normalizer import from_bytes

    # Data is not prose, so how odd it looks must not count: any text that decodes does, UTF-8 first.
    matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    if not matches:
        raise FormatError("this is not UTF-8, UTF-16 or Windows-1252 text; pass its encoding=.", path=path)
    return str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding)))


def write_whole(contents: Mapping[Path, Iterable[bytes]]) -> None:
    """Write each file beside its place and only then move them all there, so a failure leaves the old ones whole."""
    with ExitStack() as cleanup:
        drafts = {}
        for path, chunks in contents.items():
            target = path.resolve()
            if not target.parent.is_dir():
                raise FileNotFoundError(f"cannot write {path}: the folder {path.parent} does not exist; create it.")
            if target.exists() and not target.is_file():
                raise IsADirectoryError(f"cannot write {path}: it is a folder or a device; name a file.")
            draft = drafts[target] = target.with_name(f".pymldr-{uuid.uuid4().hex}.tmp")
            cleanup.callback(draft.unlink, missing_ok=True)
            try:
                _write(draft, chunks, COMPRESSIONS.get(path.suffix.lower()))
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(path)) from error
            if target.exists():
                shutil.copymode(target, draft)
        for target, draft in drafts.items():
            draft.replace(target)


def _write(path: Path, chunks: Iterable[bytes], opener: Callable[..., Any] | None) -> None:
    with path.open("xb") as file, file if opener is None else opener(file, "wb") as stream:
        for chunk in chunks:
            stream.write(chunk)
