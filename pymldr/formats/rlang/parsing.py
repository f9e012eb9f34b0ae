"""R's serialized bytes -> RValue, through rdata's parser. Nothing in them is ever evaluated."""

import lzma
import math
import struct
import zlib
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RData, RObject, RObjectInfo, RObjectType, parse_data
from rdata.parser._xdr import ParserXDR

from pymldr.core.errors import FormatError
from pymldr.core.messages import Message
from pymldr.formats.limits import Limits
from pymldr.formats.rlang.values import AS_CHARACTER, RValue, Strings
from pymldr.formats.source import decompressed

_NO_LIMIT = Limits(decompressed_bytes=math.inf)  # for objects that come from a running R
_COMPRESSIONS = {b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz"}
_TWO_INTEGERS = struct.Struct(">ii")
_HAS_ATTRIBUTES = 1 << 9
_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL)
# What rdata raises on bytes that are not what they claim to be.
_SIGNS_OF_DAMAGE = (
    *(AssertionError, AttributeError, EOFError, LookupError, NotImplementedError, OSError, OverflowError),
    *(RecursionError, TypeError, ValueError, lzma.LZMAError, struct.error, zlib.error),
)


def parse(raw: bytes, encoding: str | None = None, limits: Limits = _NO_LIMIT) -> RValue:
    """The value in an .rds file or from `serialize`; for an .rda file, the named list of its objects."""
    try:
        for magic, suffix in _COMPRESSIONS.items():
            if raw.startswith(magic):
                raw = decompressed(raw, suffix, limits)
        parsed = _parse(raw, _ALTREP | {b"compact_intseq": partial(_sequence, limits)})
        native = "cp1252" if parsed.extra.encoding in ("CP1252", "ISO-8859-1", "ISO8859-1") else "utf-8"
        return _Conversion(encoding or native).value(parsed.object)
    except FormatError:
        raise
    except UnicodeDecodeError as error:
        raise FormatError(
            Message(f"its text is not {error.encoding};", "pass the {encoding} of the R that wrote it.")
        ) from None
    except _SIGNS_OF_DAMAGE as error:
        raise FormatError(
            "it is damaged, is not from R's saveRDS or save, or also holds something other than data. "
            "Get it again, or save the mldr object alone with saveRDS."
        ) from error


def _parse(raw: bytes, altrep: Any) -> RData:
    start = 5 if raw.startswith((b"RDX2\n", b"RDX3\n")) else 0
    if not raw.startswith(b"X\n", start):  # R's rarely used text and native formats
        return parse_data(raw, altrep_constructor_dict=altrep, extension=".rda" if raw.startswith(b"RD") else ".rds")
    parser = _Parser(raw, start + 2, altrep)
    parsed = parser.parse_all()
    parser.check_complete()
    return parsed


class _Parser(ParserXDR):
    """rdata makes two objects and several arrays for each string, which is nearly all its time on nominal data.

    This reads a character vector at one go, as codes and the distinct (flags, bytes).
    """

    def __init__(self, raw: bytes, start: int, altrep: Any) -> None:
        super().__init__(raw, expand_altrep=True, altrep_constructor_dict=altrep)  # type: ignore[arg-type]
        self._raw = raw
        self.file.seek(start)

    def parse_int(self) -> int:
        return struct.unpack(">i", self.file.read(4))[0]

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
    ) -> RObject:
        place = self.file.tell()
        if self._raw[place + 3] != RObjectType.STR.value or info_int is not None:
            return super().parse_R_object(reference_list, bytecode_rep_list, info_int)
        flags, size = _TWO_INTEGERS.unpack_from(self._raw, place)
        if not 0 <= 8 * size <= len(self._raw) - place:
            raise EOFError
        codes, distinct, end = self._even_strings(place + 8, size) or self._any_strings(place + 8, size)
        self.file.seek(end)
        has_attributes = flags & _HAS_ATTRIBUTES
        attributes = self.parse_R_object([] if reference_list is None else reference_list) if has_attributes else None
        return RObject(_info(RObjectType.STR), (codes, distinct), attributes)

    def _even_strings(self, start: int, size: int) -> tuple[np.ndarray, list[Any], int] | None:
        """Short strings of one length, such as a column of "0" and "1", are a table of fixed width."""
        flags, length = _TWO_INTEGERS.unpack_from(self._raw, start) if size > 50 else (0, 0)
        end = start + size * (8 + length)
        if not 0 < length <= 8 or end > len(self._raw):
            return None
        table = np.frombuffer(self._raw, [("head", "u8"), ("text", f"S{length}")], size, start)
        if (table["head"] != table["head"][0]).any():
            return None
        codes, distinct = pd.factorize(table["text"].astype("S8").view("u8"))
        return codes.astype(np.int32), [(flags >> 12, text) for text in distinct.view("S8").tolist()], end

    def _any_strings(self, place: int, size: int) -> tuple[np.ndarray, list[Any], int]:
        raw, codes = self._raw, []
        seen: dict[tuple[int, bytes | None], int] = {}
        for _ in range(size):
            flags, length = _TWO_INTEGERS.unpack_from(raw, place)
            place += 8 + max(length, 0)
            codes.append(seen.setdefault((flags >> 12, None if length < 0 else raw[place - length : place]), len(seen)))
        if place > len(raw):
            raise EOFError
        return np.array(codes, dtype=np.int32), list(seen), place


def _info(kind: RObjectType) -> RObjectInfo:
    return RObjectInfo(kind, object=False, attributes=False, tag=False, gp=0, reference=0)


def _sequence(limits: Limits, state: RObject) -> tuple[RObjectInfo, Any]:
    """rdata cuts a falling sequence such as 5:1 short."""
    size, start, step = state.value
    limits._check("decompressed_bytes", 8 * size, f"it holds a sequence that unpacks to {8 * size:,.0f} bytes")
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
    def __init__(self, native_encoding: str) -> None:
        self._native_encoding = native_encoding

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
        return RValue(Strings(values - 1, value.attribute_texts("levels"))) if AS_CHARACTER in value.classes else value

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
        declared = "utf-8" if flags & CharFlags.UTF8.value else "cp1252" if flags & CharFlags.LATIN1.value else None
        return raw.decode(declared or self._native_encoding)
