"""Benchmark data sets by name, from the Cometa repository."""

import hashlib
import os
import re
import tempfile
from os import PathLike
from pathlib import Path
from typing import Any

from pymldr.core.docstrings import borrowing
from pymldr.core.errors import FormatError, show
from pymldr.core.messages import Message, Remedy
from pymldr.formats.limits import Limits
from pymldr.mld import MLD
from pymldr.mld.reading import read

COMETA = "https://cometa.ujaen.es/public/full"

_TIMEOUT = 30  # seconds without an answer
_LIMITS = Limits(decompressed_bytes=20e9)  # R holds tmc2007 dense, in 13 GB


@borrowing()
def fetch(
    name: str,
    *,
    base_url: str = COMETA,
    cache: str | PathLike[str] | None = None,
    sha256: str | None = None,
    object_name: str | None = None,
    encoding: str | None = None,
    limits: Limits | None = None,
    progress: bool = False,
) -> MLD:
    """Download a benchmark data set by name, once. From then on it needs no network.

    Parameters
    ----------
    name : str
        Such as ``"yeast"``.
    base_url : str, default="https://cometa.ujaen.es/public/full"
        Where ``name.rds`` lies. Each server has its own cache.
    cache : path, optional
        The folder for downloads. By default that in the variable PYMLDR_DATA, or else the user's cache folder.
    sha256 : str, optional
        The file's checksum, if you want to be sure of having the same file as before.
    object_name : str, optional
        Which mldr object to take, if the file holds several.
    encoding : str, optional
        That of text which is not UTF-8, as in `read`.
    limits : Limits, optional
        By default those of `read`, except that the file may unpack to 20 GB.

    Returns
    -------
    MLD

    Raises
    ------
    FileNotFoundError
        If the server has no such name.
    ConnectionError
        If the server or the network fails. It says where to save the file if you get it in another way.

    Examples
    --------
    >>> from pathlib import Path
    >>> Path("cache/cometa").mkdir(parents=True)
    >>> pymldr.load("emotions").write("cache/cometa/emotions.rds")  # as an earlier download would have left it
    >>> len(pymldr.fetch("emotions", cache="cache"))
    593
    """
    import pooch

    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
        raise ValueError(f"{show(name)} is not the name of a data set, such as 'yeast'; for a file, use read.")
    base_url, file = base_url.rstrip("/"), f"{name.removesuffix('.rds')}.rds"
    root = Path(cache or os.environ.get("PYMLDR_DATA") or pooch.os_cache("pymldr")).expanduser()
    # Another server may give another file under the same name.
    folder = root / ("cometa" if base_url == COMETA else hashlib.sha256(base_url.encode()).hexdigest()[:12])

    options: dict[str, Any] = {"object_name": object_name, "encoding": encoding, "limits": limits or _LIMITS}
    fresh = []

    def download(url: str, draft: str, store: Any) -> None:
        """pooch keeps the file only if this returns, so an error page is never taken for the data."""
        with tempfile.TemporaryDirectory(dir=folder) as aside:
            named = Path(aside, file)  # an object without a name takes its file's
            try:
                pooch.HTTPDownloader(progressbar=progress, chunk_size=2**16, timeout=_TIMEOUT)(url, str(named), store)
            except OSError as error:
                if not hasattr(error, "response"):  # of the disk, not of the network
                    raise
                raise _failure(error, name, url, folder / file) from None
            try:
                fresh.append(read(named, **options))
            except FormatError as error:
                raise FormatError(f"{url} gave no usable data set: " + error.problem) from None
            named.replace(draft)

    path = pooch.Pooch(folder, f"{base_url}/", registry={file: sha256}).fetch(file, downloader=download)
    return fresh[0] if fresh else read(path, **options)


def _failure(error: Any, name: str, url: str, target: Path) -> OSError:
    status = getattr(error.response, "status_code", None)
    if status in (404, 410):
        cause = f"there is no data set {show(name)} at {url} (HTTP {status});"
        return FileNotFoundError(Message(cause, "check its spelling and case, or pass another {base_url}."))
    why = f"the server answered {status} {error.response.reason}" if status else f"the connection failed ({error})"
    remedy = Remedy("Try again later, pass another {base_url}, or save the file as {0}.", target)
    return ConnectionError(Message(f"cannot download {url}: {why}.", remedy))
