"""The one function that opens a file of any format."""

from collections.abc import Iterable
from os import PathLike

from pymldr import formats
from pymldr.core.indicators import MissingLabels
from pymldr.mld import MLD


def read(
    path: str | PathLike[str],
    *,
    format: str | None = None,
    label_indices: Iterable[int] | int | None = None,
    label_names: Iterable[str] | str | None = None,
    label_amount: int | None = None,
    xml_file: str | PathLike[str] | None = None,
    object_name: str | None = None,
    missing_labels: MissingLabels = "zero",
    encoding: str | None = None,
) -> MLD:
    """Read an ARFF file, or an mldr object from an .rds or .rda file.

    The file may be compressed (.gz, .bz2, .xz), and its suffix may be left off.

    In an ARFF file the labels are those given by the first of: `label_indices`, `label_names`, `label_amount`,
    `xml_file`, an XML file of the same stem (x.xml also serves x-train.arff and x-test.arff), and MEKA's ``-C n`` in
    the relation name. They keep the file's order.

    Parameters
    ----------
    format
        Needed only if the suffix does not tell: ``"arff"``, ``"rds"`` or ``"rda"``.
    label_indices
        The labels' positions among the attributes, from 0.
    label_names
        The labels' names.
    label_amount
        The last so many attributes are the labels.
    xml_file
        MULAN's list of the labels.
    object_name
        Which mldr object to take from an R file that holds several.
    missing_labels
        For a ``?`` label: ``"zero"`` takes it as absent and warns, ``"drop"`` skips the instance, ``"error"`` refuses.
    encoding
        Needed only if the text is not UTF-8, UTF-16 with a byte order mark, or Windows-1252.

    Raises
    ------
    FormatError
        If the file cannot be read, naming the line, the attribute and a remedy.
    """
    options = {
        "label_indices": label_indices,
        "label_names": label_names,
        "label_amount": label_amount,
        "xml_file": xml_file,
        "object_name": object_name,
        "missing_labels": missing_labels,
        "encoding": encoding,
    }
    return MLD._of(formats.read(path, format, options))
