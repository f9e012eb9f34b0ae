"""Dates written by a pattern of Java's SimpleDateFormat."""

import re
from calendar import isleap
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache

from pymldr.core.errors import show

ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_PIECE = re.compile(r"(?P<letter>[A-Za-z])(?P=letter)*|'(?P<quoted>(?:[^']|'')+)'|''|[^A-Za-z']")
_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, None)}
_NUMERIC = "yMdDHkKhmsS"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_WEEKDAYS = {name[:size]: number for number, name in enumerate(_DAYS.split()) for size in (3, None)}
_ZONE = r"(?:GMT|UTC)?[-+]\d\d?:?(?:\d\d)?(?!\d)|[a-z]+"
_WORDS = {"a": "AM|PM", "E": "[a-z]+", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
_CLOCKS = {"H": (0, 24), "k": (1, 24), "K": (0, 12), "h": (1, 12)}  # the first hour, and how many there are
_ADDS_NOTHING = re.compile(r"[\sT:.0]*(?:Z|UTC|GMT|[-+]00:?(?:00)?)?")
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
            blanks, digits = ("", rf"\d{{{width}}}") if following and _is_numeric(following) else ("[ \t]*+", r"\d++")
            parts.append(f"{blanks}(?P<{'yy' if letter == 'y' and width <= 2 else letter}>{digits})")
        else:
            parts.append("(?P<month>[a-z]+)" if letter == "M" else f"(?P<{letter}>{_WORDS[letter]})")
    return re.compile("".join(parts), re.IGNORECASE | re.ASCII)


def milliseconds(text: str, pattern: str) -> float:
    """The time since 1970, in UTC if the text has a zone. ValueError, with the reason, unless it is such a date."""
    try:
        return (_moment(text.strip(), pattern) - _EPOCH) / timedelta(milliseconds=1)
    except _Refusal as refusal:
        reason = str(refusal)
    except (ValueError, LookupError, OverflowError):
        reason = "Correct it, or the declared pattern."
    raise ValueError(f"{show(text)} is not a date of the form {pattern}. {reason}")


class _Refusal(Exception):
    """Of a date that Weka reads, but perhaps not as it was meant."""


def _moment(text: str, pattern: str) -> datetime:
    if (match := compile_pattern(pattern).match(text)) is None:
        raise ValueError
    if not _ADDS_NOTHING.fullmatch(rest := text[match.end() :]):
        raise _Refusal(f"Weka would drop the {show(rest)} at its end; add that to the declared pattern, or remove it.")
    fields = match.groupdict()
    offset = _offset(fields.get("z") or fields.get("Z") or fields.get("X") or "Z")
    numbers = {letter: int(value) for letter, value in fields.items() if letter in _NUMERIC}
    if "month" in fields:
        numbers["M"] = MONTH_NUMBERS[fields["month"].lower()]
    clock = time(_hour(numbers, fields.get("a")), numbers.get("m", 0), numbers.get("s", 0), numbers.get("S", 0) * 1000)
    return datetime.combine(_day(_year(fields, numbers), numbers, fields.get("E")), clock, timezone(offset))


def _is_numeric(piece: re.Match[str]) -> bool:
    return bool(piece["letter"]) and piece["letter"] in _NUMERIC and not piece[0].startswith("MMM")


def _year(fields: dict[str, str], numbers: dict[str, int]) -> int:
    if len(fields.get("yy", "")) == 2:  # Java takes the century that starts 80 years before today
        today = datetime.now(UTC)
        year = today.year - 80 + (int(fields["yy"]) - today.year + 80) % 100
        if "D" in numbers:
            is_before = numbers["D"] <= today.timetuple().tm_yday
        else:
            is_before = (numbers.get("M", 1), numbers.get("d", 1)) <= (today.month, today.day)
        return year + 100 * (year == today.year - 80 and is_before)
    written = fields.get("y") or fields.get("yy") or "1970"
    if len(written) < 4 or int(written) > 9999:
        raise _Refusal(
            f"Weka would take {written} as the year {int(written)}; write four digits, or two where the pattern has yy."
        )
    return int(written)


def _day(year: int, numbers: dict[str, int], weekday: str | None) -> date:
    """ValueError if the fields contradict each other, as in Weka."""
    if (numbers.get("M"), numbers.get("d")) == (2, 29) and year < 1582 and year % 4 == 0 and not isleap(year):
        raise _Refusal("Only the Julian calendar, which Weka uses before 1582, has that day; write the Gregorian date.")
    day = date(year, numbers.get("M", 1), numbers.get("d", 1))
    if "D" in numbers:
        day = date(year, 1, 1) + timedelta(numbers["D"] - 1)
    ahead = (_WEEKDAYS[weekday.lower()] - day.weekday()) % 7 if weekday else 0
    if (day.year, day.month, day.day) != (year, numbers.get("M", day.month), numbers.get("d", day.day)):
        raise ValueError
    if ahead and numbers.keys() & {"d", "D"}:
        raise ValueError
    return day + timedelta(ahead)


def _hour(numbers: dict[str, int], half: str | None) -> int:
    noon = 12 * (half is not None and half.upper() == "PM")
    hours = set(range(noon, noon + 12) if half else range(24))
    for letter in _CLOCKS.keys() & numbers:
        first, period = _CLOCKS[letter]
        hours = {hour for hour in hours if (hour - first) % period + first == numbers[letter]}
    return min(hours)  # ValueError if no hour fits them all


def _offset(zone: str) -> timedelta:
    if zone.upper() in ("Z", "UTC", "GMT"):
        return timedelta()
    if (match := re.search(r"([-+])(\d\d?):?(\d\d)?$", zone)) is None:
        raise _Refusal(f"Weka knows zones by name, but {show(zone)} may mean several; write its offset, as in -0800.")
    hours, minutes = int(match[2]), int(match[3] or 0)
    if hours > 23 or minutes > 59:
        raise ValueError
    return timedelta(hours=hours, minutes=minutes) * (-1 if match[1] == "-" else 1)
