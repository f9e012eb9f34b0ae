"""A file that is being read: its bytes and its text, within the limits, and the progress through it."""

import codecs
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from pymldr.core.errors import FormatError, PymldrWarning, show, warn
from pymldr.core.messages import Message
from pymldr.core.template import Template
from pymldr.formats.files import COMPRESSIONS, uncompressed_name
from pymldr.formats.limits import Limits

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_FOREIGN_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f](?:[A-Za-z]|[^\x00-\x7f]){0,20}")
_CHUNK = 2**22
_KEPT_ON_TRUST = 2**26  # more is first only counted, and then unpacked again
_WORTH_A_BAR = 10**7  # bytes
_SECONDS_BEFORE_A_BAR = 2


@dataclass(frozen=True)
class Source:
    path: Path
    encoding: str | None = None
    limits: Limits = field(default_factory=Limits)
    progress: bool | None = None
    like: Template | None = None

    @property
    def stem(self) -> str:
        return uncompressed_name(self.path).stem

    def content(self) -> bytes:
        raw, suffix = self.path.read_bytes(), self.path.suffix.lower()
        try:
            return decompressed(raw, suffix, self.limits) if suffix in COMPRESSIONS else raw
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise FormatError(
                f"it is not a whole {suffix} file ({error}). Get it again, or drop the suffix if it is not compressed.",
                path=self.path,
            ) from error

    def text(self) -> str:
        """The one place where bytes become text. Every line ends in a line feed."""
        text = self._decoded(self.content())
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def utf8(self) -> bytes:
        """As `text`, for a parser of bytes. Decoding UTF-8 only to encode it again would take longer than parsing."""
        raw = self.content()
        is_ready = not self._stated_encoding and _is_utf8(raw)
        raw = raw.removeprefix(codecs.BOM_UTF8) if is_ready else self._decoded(raw).encode()
        return raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in raw else raw

    @property
    def _stated_encoding(self) -> str | None:
        return self.encoding or (self.like.options.get("encoding") if self.like else None)

    def _decoded(self, raw: bytes) -> str:
        encoding = self._stated_encoding
        if encoding and not self.encoding and not encoding.lower().startswith("utf"):
            with suppress(UnicodeDecodeError):  # nearly any bytes are text in the first file's code page, even UTF-8
                return raw.decode("utf-8-sig")
        if encoding is not None:
            try:
                return raw.decode(encoding).removeprefix("\ufeff")
            except UnicodeDecodeError as error:
                problem = Message(f"this is not {encoding} text;", "pass another {encoding}.")
                raise FormatError(problem, path=self.path, line=raw.count(b"\n", 0, error.start) + 1) from None
        from charset_normalizer import from_bytes

        # Data is not prose, so how odd it looks must not count: any text that decodes does, UTF-8 first.
        matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
        if not matches:
            raise FormatError(
                Message("this is not UTF-8, UTF-16 or Windows-1252 text;", "pass its {encoding}."), path=self.path
            )
        best = min(matches, key=lambda match: _ENCODINGS.index(match.encoding))
        if best.encoding == "cp1252" and b"\0" not in raw and (word := _FOREIGN_WORD.search(str(best))):
            cause = f"{self.path.name} is not UTF-8, so it is taken for Windows-1252, which gives {show(word[0])}."
            remedy = "If that is right, pass {encoding='cp1252'}; if not, its own {encoding}, such as cp1251 or gbk."
            warn(Message(cause, remedy), PymldrWarning)
        return str(best)

    @contextmanager
    def advancing(self, total: int, *, size: int | None = None) -> Iterator[Callable[[int], Any]]:
        """Gives the function to call with each part of `total` that is done. `size` is in bytes, if `total` is not."""
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if not (is_watched and (size or total) > _WORTH_A_BAR if self.progress is None else self.progress):
            yield lambda done: None
            return
        from tqdm import tqdm

        delay, layout = 0 if self.progress else _SECONDS_BEFORE_A_BAR, "{l_bar}{bar}| {elapsed}<{remaining}"
        with tqdm(total=total, desc=f"Reading {self.path.name}", delay=delay, bar_format=layout) as bar:
            yield lambda done: bar.update(min(done, total - bar.n))
            bar.update(total - bar.n)

    def lines(self, text: str) -> Iterator[str]:
        """With their line feeds."""
        for block in self.blocks(text):
            yield from io.StringIO(block)

    def blocks(self, text: str, start: int = 0) -> Iterator[str]:
        """Stretches of whole lines."""
        with self.advancing(len(text) - start) as advance:
            while start < len(text):
                stop = text.find("\n", start + 2**18) + 1 or len(text)
                yield text[start:stop]
                advance(stop - start)
                start = stop


def _is_utf8(raw: bytes) -> bool:
    with suppress(pa.ArrowInvalid):
        return pa.array([raw], pa.large_binary()).cast(pa.large_string()) is not None
    return False


def decompressed(raw: bytes, suffix: str, limits: Limits) -> bytes:
    packed, chunks, size = _Sips(raw), [], 0
    stream: BinaryIO = COMPRESSIONS[suffix](packed, "rb")
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        limits._check("decompressed_bytes", size, f"it unpacks to {size:,} bytes or more")
        if size <= _KEPT_ON_TRUST:
            chunks.append(chunk)
        elif (expected := size / packed.tell() * len(raw)) > 2 * limits.decompressed_bytes:
            limits._check(
                "decompressed_bytes", expected, f"at the rate of its start it unpacks to {expected:,.0f} bytes"
            )
    return b"".join(chunks) if size <= _KEPT_ON_TRUST else COMPRESSIONS[suffix](io.BytesIO(raw), "rb").read()


class _Sips(io.BytesIO):
    """Gives little at a time, so that its position tells how much a decompressor has really used."""

    def __init__(self, raw: bytes) -> None:
        super().__init__(raw)
        self._most = max(64, len(raw) // 64)

    def read(self, size: int | None = -1) -> bytes:
        return super().read(self._most if size is None or size < 0 else min(size, self._most))
