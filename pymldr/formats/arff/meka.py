"""MEKA's options in the relation name, of which -C n gives the labels."""

import re

_LABEL_OPTION = re.compile(r"(?<![^\s:])-C\s+([-+]?\d{1,9})")


def split_relation(relation: str) -> tuple[str, int | None]:
    """The data set's name, and n: the first n attributes are the labels, or the last if n is negative."""
    option = _LABEL_OPTION.search(relation)
    if option is None:
        return relation, None
    before = relation[: option.start()]
    return (before.rpartition(":")[0] if ":" in before else before).strip(), int(option[1])


def join_relation(name: str, amount: int | None) -> str:
    harmless = _LABEL_OPTION.sub(r"C \1", name)
    return harmless if amount is None else f"{harmless}: -C {amount}"
