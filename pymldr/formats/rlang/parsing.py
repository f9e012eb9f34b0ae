"""R's serialized bytes -> RValue, through rdata's parser. Nothing in them is ever evaluated."""

import codecs
import lzma
import math
import struct
import zlib
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RData, RObject, RObjectInfo, RObjectType, parse_data
from rdata.parser._xdr import ParserXDR

from pymldr.core.errors import FormatError, PymldrWarning, show, warn
from pymldr.core.memory import require_memory
from pymldr.core.messages import Message
from pymldr.formats.limits import Limits, check_limit
from pymldr.formats.rlang.runs import Runs, Vector, packed
from pymldr.formats.rlang.stream import Stream
from pymldr.formats.rlang.values import AS_CHARACTER, RValue, Strings

_NO_LIMIT = Limits(decompressed_bytes=math.inf)  # for objects that come from a running R
# As Windows decodes it, with control characters for the five bytes that Python refuses.
_WINDOWS_1252 = {octet: bytes([octet]).decode("cp1252", "ignore") or chr(octet) for octet in range(128, 160)}
_WORDS_TO_CHOOSE_FROM = 100
_TWO_INTEGERS = struct.Struct(">ii")
_HAS_ATTRIBUTES = 1 << 9
_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL)
# What rdata raises on bytes that are not what they claim to be.
_SIGNS_OF_DAMAGE = (
    *(AssertionError, AttributeError, EOFError, LookupError, NotImplementedError, OSError, OverflowError),
    *(RecursionError, TypeError, UnboundLocalError, ValueError, lzma.LZMAError, struct.error, zlib.error),
)


def parse(raw: bytes, encoding: str | None = None, limits: Limits = _NO_LIMIT) -> RValue:
    """The value in an .rds file or from `serialize`; for an .rda file, the named list of its objects."""
    codecs.lookup(encoding or "utf-8")  # a wrong name is no damage
    try:
        parsed = _parse(Stream(raw, limits), _ALTREP | {b"compact_intseq": partial(_sequence, limits)})
        conversion = _Conversion(encoding, is_latin=parsed.extra.encoding in ("CP1252", "ISO-8859-1", "ISO8859-1"))
        value = conversion.value(parsed.object)
    except FormatError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise FormatError(
            "it is damaged, is not from R's saveRDS or save, or also holds something other than data. "
            "Get it again, or save the mldr object alone with saveRDS."
        ) from error
    if conversion.guessed:
        word = max(conversion.guessed, key=lambda word: sum(map(str.isalpha, word)))  # the easiest to judge
        cause = f"some text from R is not UTF-8, and was read as Windows-1252, as in {show(word)}."
        warn(Message(cause, "If that is wrong, pass the {encoding} of the R that wrote it."), PymldrWarning)
    return value


def _parse(stream: Stream, altrep: Any) -> RData:
    stream.has(7)
    start = 5 if stream.window.startswith((b"RDX2\n", b"RDX3\n")) else 0
    if not stream.window.startswith(b"X\n", start):  # R's rarely used text and native formats
        stream.has(math.inf)
        raw = stream.window
        return parse_data(raw, altrep_constructor_dict=altrep, extension=".rda" if raw.startswith(b"RD") else ".rds")
    stream.read(start + 2)
    parsed = _Parser(stream, altrep).parse_all()
    if stream.has(1):
        raise ValueError
    return parsed


class _Parser(ParserXDR):
    """Packs each vector as it comes, so that the memory follows the values that are not 0.

    rdata makes two objects and several arrays for each string, which is nearly all its time on nominal data. This
    reads a character vector at one go, as codes and the distinct (flags, bytes).
    """

    def __init__(self, stream: Stream, altrep: Any) -> None:
        super().__init__(memoryview(b""), expand_altrep=True, altrep_constructor_dict=altrep)
        self.file = self._stream = stream  # type: ignore[assignment]
        self._held = 0

    def parse_int(self) -> int:
        return int.from_bytes(self._stream.read(4), signed=True)

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
    ) -> RObject:
        stream = self._stream
        if info_int is not None or not stream.has(4) or stream.window[stream.place + 3] != RObjectType.STR.value:
            parsed = super().parse_R_object(reference_list, bytecode_rep_list, info_int)
            if parsed.info.type in _VECTORS:
                parsed.value = self._kept(parsed.value)
            return parsed
        flags, size = _TWO_INTEGERS.unpack(stream.read(8))
        if size < 0 or not stream.has(8 * size):
            raise EOFError
        codes, distinct = self._even_strings(size) or self._any_strings(size)
        has_attributes = flags & _HAS_ATTRIBUTES
        attributes = self.parse_R_object([] if reference_list is None else reference_list) if has_attributes else None
        return RObject(_info(RObjectType.STR), (self._kept(codes), distinct), attributes)

    def _kept(self, vector: Vector) -> Vector:
        vector = packed(vector)
        self._held += vector.nbytes
        require_memory(self._held, "the values in this R file", "save fewer rows or columns in R.")
        return vector

    def _even_strings(self, size: int) -> tuple[Vector, list[Any]] | None:
        """Short strings of one length, such as a column of "0" and "1", are a table of fixed width."""
        stream = self._stream
        flags, length = _TWO_INTEGERS.unpack_from(stream.window, stream.place) if size > 50 else (0, 0)
        if not (0 < length <= 8 and stream.has(size * (8 + length))):
            return None
        heads, tails = (
            np.ndarray(size, "u8", stream.window, stream.place + offset, (8 + length,)) for offset in (0, length)
        )
        if (heads != heads[0]).any():
            return None
        stream.place += size * (8 + length)
        keys = packed(tails.copy())
        codes, distinct = pd.factorize(keys.values if isinstance(keys, Runs) else keys)
        codes, texts = codes.astype(np.int32), [(flags >> 12, key.tobytes()[-length:]) for key in distinct]
        return Runs(codes, keys.lengths) if isinstance(keys, Runs) else codes, texts

    def _any_strings(self, size: int) -> tuple[Vector, list[Any]]:
        stream, codes, lengths, last = self._stream, [], [], b""
        seen: dict[bytes, int] = {}
        while size:
            stream.has(8)
            record = stream.read(8 + max(_TWO_INTEGERS.unpack_from(stream.window, stream.place)[1], 0))
            count = 1 + self._skip_repeats(record, size - 1) if record == last else 1
            codes.append(seen.setdefault(record, len(seen)))
            lengths.append(count)
            size, last = size - count, record
        heads = map(_TWO_INTEGERS.unpack_from, seen)
        distinct = [
            (flags >> 12, None if length < 0 else each[8:]) for (flags, length), each in zip(heads, seen, strict=True)
        ]
        return Runs(np.array(codes, np.int32), np.array(lengths, np.int32)), distinct

    def _skip_repeats(self, record: bytes, most: int) -> int:
        """In strides that grow and then shrink, so a long run of "0" takes few steps."""
        stream, count, stride, is_growing = self._stream, 0, 1, True
        while stride:
            if count + stride <= most and stream.window.startswith(record * stride, stream.place):
                stream.place += len(record) * stride
                count += stride
            else:
                is_growing = False
            stride = stride * 2 if is_growing else stride // 2
        return count


def _info(kind: RObjectType) -> RObjectInfo:
    return RObjectInfo(kind, object=False, attributes=False, tag=False, gp=0, reference=0)


def _sequence(limits: Limits, state: RObject) -> tuple[RObjectInfo, Any]:
    """rdata cuts a falling sequence such as 5:1 short."""
    size, start, step = state.value
    check_limit(limits, "decompressed_bytes", 8 * size, f"it holds a sequence that unpacks to {8 * size:,.0f} bytes")
    return _info(RObjectType.INT), (start + step * np.arange(int(size))).astype(np.int32)


def _numbers_as_text(state: RObject) -> tuple[RObjectInfo, Any]:
    """What R's as.character has put off doing. rdata turns NA into text."""
    numbers = RValue(state.value[0].value)
    codes, distinct = pd.factorize(numbers.as_floats())
    scipen = int(state.value[1].value[0])
    return _info(RObjectType.STR), (codes, [(0, _number_text(number, scipen).encode()) for number in distinct])


def _number_text(number: float, scipen: int) -> str:
    """As R's as.character writes it."""
    rounded = float(f"{number:.15g}")
    fixed, scientific = np.format_float_positional(rounded, trim="-"), np.format_float_scientific(rounded, trim="-")
    return (scientific if len(fixed) > len(scientific) + scipen else fixed).replace("inf", "Inf")


_ALTREP = {**DEFAULT_ALTREP_MAP, b"deferred_string": _numbers_as_text}


class _Conversion:
    def __init__(self, encoding: str | None, *, is_latin: bool) -> None:
        self._encoding, self._is_latin = encoding, is_latin
        self.guessed: list[str] = []  # the words that were taken as Windows-1252

    def value(self, parsed: RObject) -> RValue:
        parsed = parsed.referenced_object or parsed
        kind = parsed.info.type
        if kind is RObjectType.SYM:  # such as the name of an object that the user did not name
            return RValue(Strings(np.zeros(1, int), [self._symbol(parsed)]))
        if kind is RObjectType.LIST:
            members = self._pairs(parsed)
            return RValue(list(members.values()), {"names": RValue(Strings(np.arange(len(members)), list(members)))})
        if kind is RObjectType.STR:
            values: Any = self._strings(parsed.value)
        elif kind is RObjectType.VEC:
            values = [self.value(element) for element in parsed.value]
        elif kind in _VECTORS:
            values = parsed.value
        else:
            return RValue(None)
        value = RValue(values, self._pairs(parsed.attributes))
        if AS_CHARACTER in value.classes:
            return RValue(Strings(value.values - 1, value.attribute_texts("levels")))
        return value

    def _pairs(self, pair: RObject | None) -> dict[str, RValue]:
        members = {}
        while pair is not None and pair.info.type is RObjectType.LIST:
            members[self._symbol(pair.tag) if pair.tag else ""] = self.value(pair.value[0])
            pair = pair.value[1]
        return members

    def _symbol(self, symbol: RObject) -> str:
        letters = (symbol.referenced_object or symbol).value
        return self._text(letters.info.gp, letters.value) or ""

    def _strings(self, parsed: Any) -> Strings:
        if isinstance(parsed, list):
            parsed = np.arange(len(parsed)), [(each.info.gp, each.value) for each in parsed]
        return Strings(parsed[0], [self._text(flags, raw) for flags, raw in parsed[1]])

    def _text(self, flags: int, raw: bytes | None) -> str | None:
        if raw is None:
            return None
        is_utf8 = flags & CharFlags.UTF8.value
        if not is_utf8 and (flags & CharFlags.LATIN1.value or (self._is_latin and not self._encoding)):
            return raw.decode("latin-1").translate(_WINDOWS_1252)
        if is_utf8 or not self._encoding:  # R marks text as UTF-8 without checking it
            with suppress(UnicodeDecodeError):
                return raw.decode()
        if self._encoding:
            try:
                return raw.decode(self._encoding)
            except UnicodeDecodeError:
                cause = f"{show(raw)} is not {self._encoding} text;"
                raise FormatError(Message(cause, "pass the {encoding} of the R that wrote it.")) from None
        text = raw.decode("latin-1").translate(_WINDOWS_1252)
        if len(self.guessed) < _WORDS_TO_CHOOSE_FROM:
            self.guessed += [word for word in text.split(" ") if not word.isascii()]
        return text
