"""Benchmark data sets by name, from the Cometa repository."""

import hashlib
import os
import re
from os import PathLike
from pathlib import Path
from typing import Any

from pymldr.core.errors import FormatError, show
from pymldr.formats.limits import Limits
from pymldr.mld import MLD
from pymldr.mld.reading import read

COMETA = "https://cometa.ujaen.es/public/full"

_TIMEOUT = 30  # seconds without an answer


def fetch(
    name: str,
    *,
    base_url: str = COMETA,
    cache: str | PathLike[str] | None = None,
    sha256: str | None = None,
    limits: Limits | None = None,
    progress: bool = False,
) -> MLD:
    """Download ``base_url/name.rds``, such as ``"yeast"``, once; from then on it needs no network.

    Parameters
    ----------
    cache
        The folder for downloads. By default that in the variable PYMLDR_DATA, or else the user's cache folder.
    sha256
        The file's checksum, if you want to be sure of having the same file as before.
    """
    import pooch
    import requests

    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
        raise ValueError(f"{show(name)} is not the name of a data set, such as 'yeast'; for a file, use read.")
    base_url, file = base_url.rstrip("/"), f"{name.removesuffix('.rds')}.rds"
    root = Path(cache or os.environ.get("PYMLDR_DATA") or pooch.os_cache("pymldr")).expanduser()
    # Another server may give another file under the same name.
    folder = root / ("cometa" if base_url == COMETA else hashlib.sha256(base_url.encode()).hexdigest()[:12])

    def download(url: str, draft: str, store: Any) -> None:
        """pooch keeps the file only if this returns, so an error page is never taken for the data."""
        pooch.HTTPDownloader(progressbar=progress, chunk_size=2**16, timeout=_TIMEOUT)(url, draft, store)
        try:
            read(draft, format="rds", limits=limits)
        except FormatError as error:
            raise FormatError(f"{url} gave no usable data set: " + error.problem) from None

    store = pooch.Pooch(folder, f"{base_url}/", registry={file: sha256})
    try:
        path = store.fetch(file, downloader=download)
    except requests.RequestException as error:
        if error.response is not None and error.response.status_code == 404:
            raise FileNotFoundError(f"{base_url} has no data set {show(name)}; check its spelling and case.") from None
        raise ConnectionError(
            f"cannot download {base_url}/{file} ({type(error).__name__}). Try again, or save it as {folder / file}."
        ) from error
    return read(path, limits=limits)
