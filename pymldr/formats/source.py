"""A file that is being read: its bytes and its text, within the limits, and the progress through it."""

import codecs
import io
import lzma
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from pymldr.core.errors import FormatError, PymldrWarning, show, warn
from pymldr.core.messages import Message
from pymldr.core.template import Template
from pymldr.formats.files import COMPRESSIONS, uncompressed_name
from pymldr.formats.limits import Limits, check_limit

STANDARD_STREAM = Path("-")

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_FOREIGN_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f](?:[A-Za-z]|[^\x00-\x7f]){0,20}")
_CHUNK = 2**22
_BLOCK = 2**18
_BROKEN_COMPRESSION = (OSError, EOFError, lzma.LZMAError, zlib.error)
_KEPT_ON_TRUST = 2**26  # more is first only counted, and then unpacked again
_WORTH_A_BAR = 10**7  # bytes
SECONDS_BEFORE_A_BAR = 2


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
        except _BROKEN_COMPRESSION as error:
            raise self._not_whole(error) from error

    def _not_whole(self, error: Exception) -> FormatError:
        remedy = "Get it again, or drop the suffix if it is not compressed."
        return FormatError(f"it is not a whole {self.path.suffix.lower()} file ({error}). {remedy}", path=self.path)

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

    @property
    def _is_encoding_sure(self) -> bool:
        """A first file's code page is not: nearly any bytes are text in it, even UTF-8."""
        return bool(self.encoding) or (self._stated_encoding or "").lower().startswith("utf")

    def _decoded(self, raw: bytes) -> str:
        encoding = self._encoding_of(raw)
        try:
            return raw.decode(encoding).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            raise self._not_text(encoding, raw.count(b"\n", 0, error.start) + 1) from None

    def _not_text(self, encoding: str, line: int) -> FormatError:
        return FormatError(
            Message(f"this is not {encoding} text;", "pass another {encoding}."), path=self.path, line=line
        )

    def _encoding_of(self, raw: bytes) -> str:
        if encoding := self._stated_encoding:
            return encoding if self._is_encoding_sure or not _is_utf8(raw) else "utf-8"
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
        return best.encoding

    def streamed_text(self, done: Callable[[float], Any]) -> Iterator[str]:
        """As `text`, in stretches. `done` is told the share of the file that has been read.

        ASCII is the same in all the encodings, so the first stretch with another byte decides.
        """
        decoder, line, newlines = None, 1, io.IncrementalNewlineDecoder(None, translate=True)
        for raw in self._streamed(done):
            if decoder is None and (self._is_encoding_sure or not raw.isascii()):
                # Cut after a character of any encoding.
                end = None if len(raw) < _BLOCK else (last := max(map(raw.rfind, b"\n ,"))) + last % 2 or None
                encoding = self._encoding_of(raw[:end])
                decoder = codecs.getincrementaldecoder(encoding)()
            try:
                text = raw.decode() if decoder is None else decoder.decode(raw, not raw)
            except UnicodeDecodeError as error:
                raise self._not_text(encoding, line + raw.count(b"\n", 0, error.start)) from None
            yield newlines.decode(text.removeprefix("\ufeff") if line == 1 else text, not raw)
            line += text.count("\n")

    @contextmanager
    def seekable(self) -> Iterator[Any]:
        """Its bytes as a file. Those that come through a pipe or are compressed go to a temporary one."""
        is_plain = self.path != STANDARD_STREAM and self.path.suffix.lower() not in COMPRESSIONS
        with self.path.open("rb") if is_plain else tempfile.TemporaryFile() as file:
            if not is_plain:
                file.writelines(self._streamed(lambda share: None))
                file.seek(0)
            yield file

    def _streamed(self, done: Callable[[float], Any]) -> Iterator[bytes]:
        """The last stretch is empty."""
        with ExitStack() as files:
            file = sys.stdin.buffer if self.path == STANDARD_STREAM else files.enter_context(self.path.open("rb"))
            size = 0 if self.path == STANDARD_STREAM else os.fstat(file.fileno()).st_size
            opener, unpacked = COMPRESSIONS.get(self.path.suffix.lower()), 0
            stream = file if opener is None else files.enter_context(opener(file, "rb"))
            try:
                while raw := stream.read(_BLOCK):
                    unpacked += len(raw) * (opener is not None)
                    check_limit(
                        self.limits, "decompressed_bytes", unpacked, f"it unpacks to {unpacked:,} bytes or more"
                    )
                    done(file.tell() / size if size else 0)
                    yield raw
            except _BROKEN_COMPRESSION as error:
                raise error if opener is None else self._not_whole(error) from None
        yield b""

    @contextmanager
    def advancing(self, total: int, *, size: int | None = None) -> Iterator[Callable[[int], Any]]:
        """Gives the function to call with each part of `total` that is done. `size` is in bytes, if `total` is not."""
        if not (is_watched() and (size or total) > _WORTH_A_BAR if self.progress is None else self.progress):
            yield lambda done: None
            return
        from tqdm import tqdm

        delay, layout = 0 if self.progress else SECONDS_BEFORE_A_BAR, "{l_bar}{bar}| {elapsed}<{remaining}"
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
                stop = text.find("\n", start + _BLOCK) + 1 or len(text)
                yield text[start:stop]
                advance(stop - start)
                start = stop


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def lines_in(stretches: Iterable[str]) -> Iterator[str]:
    """With their line feeds."""
    pending: list[str] = []
    for stretch in stretches:
        whole, feed, rest = stretch.rpartition("\n")
        if feed:
            yield from io.StringIO("".join([*pending, whole, feed]))
            pending.clear()
        pending.append(rest)
    yield from filter(None, ["".join(pending)])


def _is_utf8(raw: bytes) -> bool:
    with suppress(pa.ArrowInvalid):
        return pa.array([raw], pa.large_binary()).cast(pa.large_string()) is not None
    return False


def decompressed(raw: bytes, suffix: str, limits: Limits) -> bytes:
    packed, chunks, size = _Sips(raw), [], 0
    stream: BinaryIO = COMPRESSIONS[suffix](packed, "rb")
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        check_limit(limits, "decompressed_bytes", size, f"it unpacks to {size:,} bytes or more")
        if size <= _KEPT_ON_TRUST:
            chunks.append(chunk)
        elif (expected := size / packed.tell() * len(raw)) > 2 * limits.decompressed_bytes:
            check_limit(
                limits, "decompressed_bytes", expected, f"at the rate of its start it unpacks to {expected:,.0f} bytes"
            )
    return b"".join(chunks) if size <= _KEPT_ON_TRUST else COMPRESSIONS[suffix](io.BytesIO(raw), "rb").read()


class _Sips(io.BytesIO):
    """Gives little at a time, so that its position tells how much a decompressor has really used."""

    def __init__(self, raw: bytes) -> None:
        super().__init__(raw)
        self._most = max(64, len(raw) // 64)

    def read(self, size: int | None = -1) -> bytes:
        return super().read(self._most if size is None or size < 0 else min(size, self._most))
