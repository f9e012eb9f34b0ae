"""One thing that a user should know about a data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pymldr.core.errors import show

_MOST_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that a user should know about a data set. ``report["leak"]`` gives one.

    Attributes
    ----------
    kind : str
        Its name for programs, such as ``"rare_labels"``.
    severity : {"problem", "note"}
        A ``"problem"`` spoils results unless it is dealt with; a ``"note"`` may be as it should be.
    code : str
        The next step in Python, if there is a short way to say it.
    names : tuple of str
        All the labels or features concerned.
    title : str
        What was found.
    text : str
        The numbers behind it.
    next_step : str
        What to do.

    Examples
    --------
    >>> finding = pymldr.load("genbase").report()["identifier_features"]
    >>> finding.severity, finding.names
    ('problem', ('protein',))
    """

    kind: str
    severity: Literal["problem", "note"]
    title: str
    text: str
    next_step: str
    code: str = ""
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.title}. {self.text} Next: {self.next_step}"


class WithFindings:
    _findings: Sequence[Finding]

    @property
    def findings(self) -> list[Finding]:
        """Problems first, then notes."""
        return list(self._findings)

    def __contains__(self, kind: object) -> bool:
        return any(each.kind == kind for each in self.findings)

    def __getitem__(self, kind: str) -> Finding:
        """Give the finding of one kind, as ``report["leak"]``. ``"leak" in report`` says whether there is one.

        Parameters
        ----------
        kind : str
            A finding's ``kind``.

        Returns
        -------
        Finding

        Examples
        --------
        >>> pymldr.load("genbase").report()["rare_labels"].severity
        'problem'
        """
        if kind not in self:
            raise KeyError(f"there is no finding {show(kind)}; the kinds are {[each.kind for each in self.findings]}.")
        return next(each for each in self.findings if each.kind == kind)


def quoted(name: str) -> str:
    return f"“{name}”"


def in_words(items: Sequence[str], total: int | None = None, most: int = _MOST_NAMED) -> str:
    """The first few of `total` items, as in "a, b and 3 more"."""
    shown, total = list(items[:most]), len(items) if total is None else total
    shown += [f"{total - len(shown):,} more"] * (total > len(shown))
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def agreeing(count: int, noun: str, one: str, many: str) -> str:
    """Such as "1 label is" or "2 labels are"."""
    return f"1 {noun} {one}" if count == 1 else f"{count:,} {noun}s {many}"


def percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}".replace(".0%", "%")


def drop_code(what: str, names: Sequence[str], kind: str) -> str:
    if len(names) <= _MOST_NAMED:
        return f"mld = mld.drop({what}={list(names)!r})"
    return f"mld = mld.drop({what}=mld.report()[{kind!r}].names)"
