"""A cause with its remedies, as data. Python, the shell, R and the GUI each put the remedies in their own words."""

import ast
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Self

_FIELD = re.compile(r"\{(\w+)(?:=([^{}]+))?\}")


class Option(NamedTuple):
    """An argument that a remedy names, with the value to give it, or `...` if the user must choose one."""

    name: str
    value: Any = ...


class Wording(NamedTuple):
    """How one way into the package spells an option."""

    name: str
    spell: Callable[[Option], str]


PYTHON = Wording("python", lambda option: f"{option.name}={'' if option.value is ... else repr(option.value)}")


class Remedy:
    """A sentence, or its end, in which {tags} and {header=False} are options, and {0} is the first of `texts`.

    Users' text goes in `texts` and `values`, never in the sentence. `elsewhere` holds other sentences by the name of
    a wording; an empty one means that the remedy is not open there.
    """

    def __init__(
        self,
        sentence: str,
        *texts: object,
        values: dict[str, Any] | None = None,
        **elsewhere: str,
    ) -> None:
        self._sentence, self._texts, self._values, self._elsewhere = sentence, texts, values or {}, elsewhere

    @classmethod
    def in_python(cls, sentence: str, *texts: object, otherwise: str = "") -> Self:
        return cls(sentence, *texts, shell=otherwise, r=otherwise, gui=otherwise)

    @property
    def options(self) -> list[Option]:
        return [self._option(field) for field in _FIELD.finditer(self._sentence) if not field[1].isdigit()]

    def is_worded_for(self, wording: Wording) -> bool:
        return wording.name in self._elsewhere

    def worded(self, wording: Wording) -> str:
        def filled(field: re.Match[str]) -> str:
            if field[1].isdigit():
                return str(self._texts[int(field[1])])
            return field[0][1:-1] if field[2] and wording is PYTHON else wording.spell(self._option(field))

        return _FIELD.sub(filled, self._elsewhere.get(wording.name, self._sentence))

    def _option(self, field: re.Match[str]) -> Option:
        return Option(field[1], ast.literal_eval(field[2]) if field[2] else self._values.get(field[1], ...))


class Message(str):
    """Reads as Python's wording, so any exception or warning can carry it. A remedy may be just its sentence."""

    cause: str
    remedies: tuple[Remedy, ...]

    def __new__(cls, cause: str, *remedies: Remedy | str) -> Self:
        made = tuple(Remedy(each) if isinstance(each, str) else each for each in remedies)
        message = super().__new__(cls, _joined(cause, made, PYTHON))
        message.cause, message.remedies = cause, made
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.cause, *self.remedies)

    def __radd__(self, place: str) -> "Message":
        return Message(place + self.cause, *self.remedies)


class Worded:
    """A result that prints with remedies in it, and so has a text for each way in."""

    def _text(self, wording: Wording) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._text(PYTHON)


def worded(message: object, wording: Wording) -> str:
    if isinstance(message, Worded):
        return message._text(wording)
    return _joined(message.cause, message.remedies, wording) if isinstance(message, Message) else str(message)


def options_in(message: object) -> list[Option]:
    return [option for remedy in getattr(message, "remedies", ()) for option in remedy.options]


def _joined(cause: str, remedies: tuple[Remedy, ...], wording: Wording) -> str:
    text = " ".join(filter(None, [cause.rstrip(), *(remedy.worded(wording) for remedy in remedies)]))
    return f"{text[:-1]}." if text.endswith(";") else text
