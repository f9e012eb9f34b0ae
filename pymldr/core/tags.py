"""A column of tags, such as ``sport; politics`` or ``["sport", "politics"]``, as a label matrix."""

import itertools
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core.errors import PymldrWarning, listing, show, warn
from pymldr.core.indicators import ErrorAt
from pymldr.core.messages import Message, Remedy
from pymldr.core.template import Template

TagSeparator = str | Sequence[str] | None

SEPARATORS = (";", "|", ",", "\n")
_DOUBTFUL_SEPARATORS = (" ", "/", "+", "\t")  # each also stands inside tags
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)|set\(()\)", re.DOTALL)
_QUOTED = re.compile(r"""(?:np\.str_\(|u)?('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")\)?""", re.DOTALL)
_ANGLED = re.compile(r"(?:<[^<>]++>)++")
_PYTHON_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})""")


def read_tags(
    cells: Iterable[Any],
    column: str,
    separator: TagSeparator,
    taken: Collection[str],
    error_at: ErrorAt,
    like: Template | None = None,
) -> tuple[list[str], csr_array, list[str] | None]:
    """The sorted tags, which rows have them, and what parted them. `taken` holds the features' names."""
    codes, distinct = pd.factorize(
        np.array([_as_text(cell, row, column, error_at) for row, cell in enumerate(cells)], object)
    )
    first_rows = np.unique(codes, return_index=True)[1]
    lists, signs = _split(
        list(distinct), separator, like, lambda problem, cell: error_at(problem, int(first_rows[cell]), column)
    )

    spellings = Counter[str]()
    for tags, count in zip(lists, np.bincount(codes, minlength=len(lists)).tolist(), strict=True):
        for tag in tags:
            spellings[tag] += count
    if not spellings and like:
        return list(like.schema.label_names[:1]), csr_array((len(codes), 1), dtype=np.int8), signs
    if not spellings:
        remedy = Remedy.in_python(
            "name another with {tags}, or read rows to predict with read_rows.", otherwise="name another with {tags}."
        )
        problem = Message("no row has a tag in this column;", remedy)
        raise error_at(problem, 0, column)
    # Of spellings that differ in case the commonest wins, and of those the one most in lower case.
    winners = {tag.casefold(): tag for tag in sorted(spellings, key=lambda tag: (spellings[tag], tag))}
    are_numbers = all(key.isascii() and key.isdigit() for key in winners)
    keys = sorted(winners, key=lambda key: (len(key) * are_numbers, key))
    places = {key: place for place, key in enumerate(keys)}
    members = [sorted({places[tag.casefold()] for tag in tags}) for tags in lists]
    entries = np.array([place for each in members for place in each], np.int32)
    starts = np.cumsum([0, *map(len, members)])
    matrix = csr_array((np.ones(len(entries), np.int8), entries, starts), (len(members), len(keys)))
    return _apart_from([winners[key] for key in keys], set(taken)), matrix[codes], signs


def tag_lists(labels: csr_array, names: Sequence[str]) -> list[list[str]]:
    chosen = np.array(names, object)[labels.indices].tolist()
    return [chosen[start:stop] for start, stop in itertools.pairwise(labels.indptr.tolist())]


def needs_lists(labels: csr_array, names: Sequence[str]) -> bool:
    """Whether tags joined by semicolons could be read in another way. Refuses names that cannot be tags at all."""
    if len({_tidy(name).casefold() for name in names} - {""}) < len(names):
        raise ValueError(
            Message(
                "some labels are blank, or differ only in case or spaces, as tags cannot;",
                Remedy("leave out {tags}.", shell="leave out --tag-column."),
            )
        )
    has_semicolon = np.diff(labels.indptr).max(initial=0) > 1
    signs = (*SEPARATORS, *"[{(<", *(() if has_semicolon else _DOUBTFUL_SEPARATORS))
    return any(sign in name for name in names for sign in signs)


def _as_text(cell: Any, row: int, column: str, error_at: ErrorAt) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        return json.dumps([_as_text(each, row, column, error_at) for each in cell], ensure_ascii=False)
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, int | float | np.integer | np.floating) and not isinstance(cell, bool) and cell % 1 == 0:
        return str(int(cell))
    raise error_at(f"a tag is text or a whole number, but this is {show(cell)}; store the tags as text.", row, column)


def _split(
    cells: list[str], separator: TagSeparator, like: Template | None, error: Any
) -> tuple[list[list[str]], list[str] | None]:
    all_bracketed = all(_BRACKETED.fullmatch(cell) or _ANGLED.fullmatch(cell) for cell in cells if cell)
    lists = [_listed(cell, all_bracketed) for cell in cells]
    plain = {place: cell for place, cell in enumerate(cells) if lists[place] is None}
    for place, cell in plain.items():
        if re.match(r"""[\[({]\s*['"]""", cell):
            raise error(f"{show(cell)} starts like a list, but is none; look for a lost quote or bracket.", place)
    signs = (
        _separators(plain, like, error)
        if separator is None
        else [separator]
        if isinstance(separator, str)
        else separator
    )
    if not signs or not all(isinstance(sign, str) and sign for sign in signs):
        raise ValueError(f"tag_separator must be text such as ';', or a list of such, got {show(separator)}.")
    between = re.compile("|".join(map(re.escape, signs)))
    parts = (between.split(cell) if tags is None else tags for cell, tags in zip(cells, lists, strict=True))
    is_shown = separator is not None or any(map(between.search, plain.values()))
    return [list(filter(None, map(_tidy, tags))) for tags in parts], list(signs) if is_shown else None


def _tidy(tag: str) -> str:
    return unicodedata.normalize("NFC", " ".join(tag.split()))


def _listed(cell: str, all_bracketed: bool) -> list[str] | None:
    """The tags of a JSON, Python, NumPy or R list. Without quotes it is a list only if all cells are."""
    if all_bracketed and _ANGLED.fullmatch(cell):
        return cell[1:-1].split("><")
    if not (match := _BRACKETED.fullmatch(cell)):
        return None
    inside = match[match.lastindex or 0]
    if not _QUOTED.sub("", inside).strip(", \n"):
        return [_unquoted(each) for each in _QUOTED.findall(inside)]
    if not all_bracketed or re.match(r"""\s*['"]""", inside):
        return None
    return re.split(r"[\s,]+" if re.fullmatch(r"[\d\s,]+", inside) else "[,;|]", inside)


def _unquoted(quoted: str) -> str:
    with suppress(ValueError):
        return json.loads(quoted)
    return _PYTHON_ESCAPE.sub(lambda match: match[0].encode().decode("unicode_escape"), quoted[1:-1])


def _separators(cells: dict[int, str], like: Template | None, error: Any) -> list[str]:
    """A second file has the first's if it shows them, and none that stands inside a known tag."""
    earlier, known = (like.options.get("tag_separator"), "".join(like.schema.label_names)) if like else (None, "")
    if earlier and any(sign in cell for sign in earlier for cell in cells.values()):
        return earlier
    examples = {
        sign: place
        for sign in SEPARATORS
        if sign not in known
        for place, cell in reversed(cells.items())
        if sign in cell
    }
    if len(examples) > 1:
        (first, place), (second, other) = sorted(examples.items(), key=lambda pair: pair[1])[:2]
        shown = listing(list(dict.fromkeys([cells[place], cells[other]])))
        raise error(
            Message(
                f"tags may be parted by {first!r} or by {second!r}, as in {shown}.",
                Remedy(
                    "Pass the one that parts them as {tag_separator}, or a list if both do.",
                    shell="Pass the one that parts them as {tag_separator}, twice if both do.",
                ),
            ),
            other,
        )
    if examples:
        return list(examples)
    for sign in (each for each in _DOUBTFUL_SEPARATORS if not earlier and each not in known):
        parts = {place: set(filter(None, _tidy(cell).casefold().split(sign))) for place, cell in cells.items()}
        uses = Counter(part for each in set(map(frozenset, parts.values())) for part in each)
        for place, each in parts.items():
            if len(each) > 1 and any(uses[part] > 1 for part in each):
                raise error(
                    Message(
                        f"{show(cells[place])} may be one tag or several.",
                        Remedy(
                            "Pass {tag_separator} for several, or {tag_separator=';'} for one.",
                            values={"tag_separator": sign},
                        ),
                    ),
                    place,
                )
    return earlier or [next(sign for sign in (*SEPARATORS, "\0") if sign not in known)]


def _apart_from(names: list[str], taken: set[str]) -> list[str]:
    if clashes := [name for name in names if name in taken]:
        warn(f"the tag {listing(clashes)} is also a column's name, so its label ends in ' (tag)'.", PymldrWarning)
    return [f"{name} (tag)" if name in taken else name for name in names]
