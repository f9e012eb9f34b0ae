"""Dates written by a pattern of Java's SimpleDateFormat."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_PIECE = re.compile(r"(?P<letter>[A-Za-z])(?P=letter)*|'(?P<quoted>(?:[^']|'')+)'|''|[^A-Za-z']")
_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, None)}
_NUMERIC = "yMdDHkKhmsS"
_ZONE = r"Z|(?:GMT|UTC)?[-+]\d\d?:?(?:\d\d)?|GMT|UTC"
_WORDS = {"a": "AM|PM", "E": "[a-z]+", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """A regular expression with a group for each letter. ValueError for a pattern that cannot be followed."""
    pieces = list(_PIECE.finditer(pattern))
    letters = [piece["letter"] for piece in pieces if piece["letter"]]
    known = set(letters) <= {*_NUMERIC, *_WORDS}
    if "".join(piece[0] for piece in pieces) != pattern or not known or not 0 < len(letters) == len(set(letters)):
        raise ValueError(
            f"cannot follow the date pattern {pattern!r}. Use each of the letters {_NUMERIC}{''.join(_WORDS)} in one "
            "run at most, and put other letters in 'single quotes'."
        )
    parts = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        letter, width = piece["letter"], len(piece[0])
        if letter is None:
            parts.append(re.escape((piece["quoted"] or piece[0]).replace("''", "'")))
        elif _is_numeric(piece):
            digits = width if following and _is_numeric(following) else "1,4"
            parts.append(rf"(?P<{'yy' if letter == 'y' and width <= 2 else letter}>\d{{{digits}}})")
        else:
            parts.append("(?P<month>[a-z]+)" if letter == "M" else f"(?P<{letter}>{_WORDS[letter]})")
    return re.compile("".join(parts), re.IGNORECASE | re.ASCII)


def milliseconds(text: str, pattern: str) -> float:
    """The time since 1970, in UTC if the text has a zone. ValueError unless it is a real date in that pattern."""
    match = compile_pattern(pattern).fullmatch(text.strip())
    if match is None:
        raise ValueError(text)
    fields = match.groupdict()
    numbers = {letter: int(value) for letter, value in fields.items() if letter in _NUMERIC}
    moment = datetime(
        _year(fields),
        MONTH_NUMBERS.get(fields["month"].lower(), 0) if "month" in fields else numbers.get("M", 1),
        numbers.get("d", 1),
        _hour(numbers, afternoon=fields.get("a", "").upper() == "PM"),
        numbers.get("m", 0),
        numbers.get("s", 0),
        numbers.get("S", 0) * 1000,
        tzinfo=UTC,
    )
    if "D" in numbers:
        moment = datetime.strptime(f"{moment:%H %M %S %f} {moment.year:04} {numbers['D']} Z", "%H %M %S %f %Y %j %z")
        if moment.year != _year(fields):
            raise ValueError(text)
    zone = fields.get("z") or fields.get("Z") or fields.get("X") or ""
    return (moment - _EPOCH - _offset(zone)) / timedelta(milliseconds=1)


def _is_numeric(piece: re.Match[str]) -> bool:
    return bool(piece["letter"]) and piece["letter"] in _NUMERIC and not piece[0].startswith("MMM")


def _year(fields: dict[str, str]) -> int:
    if len(fields.get("yy", "")) == 2:  # Java takes the century that starts 80 years ago
        earliest = datetime.now(UTC).year - 80
        return earliest + (int(fields["yy"]) - earliest) % 100
    year = fields.get("y") or fields.get("yy") or "1970"
    if len(year) < 4:  # Java would read 21 as the year 21, which nobody means
        raise ValueError(year)
    return int(year)


def _hour(numbers: dict[str, int], *, afternoon: bool) -> int:
    for letter, lowest, period in (("H", 0, 24), ("k", 1, 24), ("K", 0, 12), ("h", 1, 12)):
        if letter in numbers:
            if not lowest <= numbers[letter] < lowest + period:
                raise ValueError(numbers[letter])
            return numbers[letter] % period + 12 * (afternoon and period == 12)
    return 0


def _offset(zone: str) -> timedelta:
    match = re.search(r"([-+])(\d\d?):?(\d\d)?$", zone)
    if match is None:
        return timedelta()
    return timedelta(hours=int(match[2]), minutes=int(match[3] or 0)) * (-1 if match[1] == "-" else 1)
