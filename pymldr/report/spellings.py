"""Labels whose names probably mean one tag."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from pymldr.core.arrays import by_falling
from pymldr.core.data import Data
from pymldr.report.finding import Finding, agreeing, in_words, quoted

_SHORTEST_WITH_A_SLIP = 6  # shorter words that differ in a letter are mostly other words
_LONGEST_WITH_A_SLIP = 40
_LAST_WORD_ENDING = re.compile(r"(?<=\w{2})(?:ies|y|(?<=[sxh])es|(?<=\w{2}[^\Ws])s)$")


def spelling_findings(data: Data) -> Iterator[Finding]:
    counts, names = data.statistics.counts, data.schema.label_names
    if not (groups := _groups(data)):
        return
    listed = [
        " or ".join(f"{quoted(names[label])} ({counts[label]:,})" for label in (first, *others))
        for first, others in groups.items()
    ]
    yield Finding(
        kind="spellings",
        severity="note",
        title=f"{agreeing(len(groups), 'tag', 'seems', 'seem')} to be spelled in several ways",
        text=f"No row has two of these, and their names are nearly the same: {in_words(listed)}.",
        next_step="Merge those that mean the same.",
        code=f"mld = mld.merge_labels({_by_name(groups, names)!r})",
        names=tuple(names[label] for first, others in groups.items() for label in (first, *others)),
    )


def spelling_groups(data: Data) -> dict[str, list[str]]:
    return _by_name(_groups(data), data.schema.label_names)


def _by_name(groups: dict[int, list[int]], names: Sequence[str]) -> dict[str, list[str]]:
    return {names[first]: [names[label] for label in others] for first, others in groups.items()}


def _groups(data: Data) -> dict[int, list[int]]:
    """By the commonest spelling, the others."""
    counts, by_label, names = data.statistics.counts, data.labels.tocsc(), data.schema.label_names
    keys = [_plain(name) for name in names]
    seen, groups = defaultdict[str, list[int]](list), defaultdict[int, list[int]](list)

    def rows(label: int) -> np.ndarray:
        return by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]

    def is_variant(label: int, first: int) -> bool:
        is_rarer = counts[label] <= max(1, counts[first] / 2)
        is_alike = keys[label] == keys[first] or (is_rarer and _one_slip_apart(keys[label], keys[first]))
        if is_alike and keys[label] != keys[first]:  # a long prefix does not make "protocol::tftp" a slip
            own, other = (set(re.findall(r"[^\W_]+", names[each].casefold())) for each in (label, first))
            is_alike = max(map(len, own ^ other), default=0) >= _SHORTEST_WITH_A_SLIP
        return is_alike and not np.isin(rows(label), rows(first)).any()

    for label in by_falling(counts)[: np.count_nonzero(counts)].tolist():
        key = keys[label]
        gaps = range(len(key)) if _SHORTEST_WITH_A_SLIP - 1 <= len(key) <= _LONGEST_WITH_A_SLIP else ()
        forms = [key, *(key[:at] + key[at + 1 :] for at in gaps if key[at].isalpha())]
        near = dict.fromkeys(first for form in forms for first in seen.get(form, ())[:10])
        if (first := next((each for each in near if is_variant(label, each)), None)) is not None:
            groups[first].append(label)
        else:
            for form in forms:
                seen[form].append(label)
    return dict(sorted(groups.items(), key=lambda group: (-counts[group[0]], group[0])))


def _plain(name: str) -> str:
    """Without case, accents, plural, or the signs between words. Those between digits, and # and +, count."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold())).strip()
    return re.sub(r"(?<!\d)[\s_.,:/-]+|[\s_.,:/-]+(?!\d)", "", _LAST_WORD_ENDING.sub("", bare.lstrip("#"))) or name


def _one_slip_apart(first: str, second: str) -> bool:
    """A letter added, changed or swapped with the next; but not at the end, where series of names differ."""
    short, long = sorted((first, second), key=len)
    at = next((at for at, pair in enumerate(zip(short, long, strict=False)) if pair[0] != pair[1]), len(short))
    if len(long) < _SHORTEST_WITH_A_SLIP or at == 0 or any(map(str.isdigit, short[at : at + 1] + long[at : at + 1])):
        return False
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    is_swap = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return is_swap or (at < len(long) - 1 and short[at + 1 :] == long[at + 1 :])
