"""ARFF's words and quoting, as Weka's tokenizer has them: commas are blanks, and braces stand alone."""

import re

from pymldr.core.errors import FormatError

# Weka refuses an escaped quote in a bare word, but the published delicious has one: TAG_m\'usica.
_BARE = r"""(?:[^\x00-\x20,{}%'"\\]++|\\'?)++"""
_CLOSED = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\"""", re.DOTALL)
_TOKEN = re.compile(rf"""{_BARE}|[{{}}]|{_CLOSED.pattern}|%.*|['"].*""", re.DOTALL)
_BLANKS = str.maketrans(dict.fromkeys([*map(chr, range(32)), ","], " "))
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)", re.DOTALL)
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NEEDS_QUOTES = re.compile(r"""[\s\x00-\x20,{}%'"\\]|\A\??\Z""")


def split(line: str, number: int | None = None) -> list[str]:
    """The tokens of a line, without its comment. Quotes stay on, so that '?' and '{' differ from ? and {."""
    if line.isascii() and "'" not in line and '"' not in line and "%" not in line:
        return line.translate(_BLANKS).replace("{", " { ").replace("}", " } ").split()
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1][0] == "%":
        tokens.pop()
    elif tokens and tokens[-1][0] in "'\"" and not _CLOSED.fullmatch(tokens[-1]):
        raise FormatError(
            f"the quote in {tokens[-1][:30]} is not closed on its line. Put text that holds a quote in the other kind "
            "of quotes, and write a line break as \\n.",
            line=number,
        )
    return tokens


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token.replace("\\'", "'")
    return _ESCAPE.sub(_unescape, token[1:-1]) if "\\" in token else token[1:-1]


def quote(text: str) -> str:
    if not _NEEDS_QUOTES.search(text):
        return text
    import arff

    encoded = arff.encode_string(text)
    return f"'{text}'" if encoded == text else encoded  # liac-arff leaves braces, ? and empty text bare


def quote_name(name: str) -> str:
    """Like `quote`, but with no escape where none is needed, as liac-arff does not undo them in names."""
    if not _NEEDS_QUOTES.search(name) or not name.isprintable() or "\\" in name:
        return quote(name)
    return next((mark + name + mark for mark in "'\"" if mark not in name), quote(name))


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, code)
