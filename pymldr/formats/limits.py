"""How large a file may claim to be."""

from dataclasses import dataclass, fields
from numbers import Real

from pymldr.core.errors import FormatError, show
from pymldr.core.messages import Message, Remedy


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What `read` refuses, so that a small file cannot ask for all of the machine. ``math.inf`` lifts a limit.

    Parameters
    ----------
    decompressed_bytes : int, default=4000000000
        What a compressed file, an R file, a workbook or a Parquet file may unpack to.
    attributes : int, default=10000000
        Features and labels together.
    sparse_index : int, default=10000000
        The largest number of a feature or a label in a LibSVM file.
    xml_depth : int, default=10000
        How deeply the elements of MULAN's XML file may nest.

    Examples
    --------
    >>> pymldr.load("emotions").write("emotions.arff.gz")
    >>> len(pymldr.read("emotions.arff.gz", limits=pymldr.Limits(attributes=100)))
    593
    """

    decompressed_bytes: float = 4_000_000_000
    attributes: float = 10_000_000
    sparse_index: float = 10_000_000
    xml_depth: float = 10_000

    def __post_init__(self) -> None:
        for field in fields(self):
            if not isinstance(value := getattr(self, field.name), Real) or not float(value) > 0:
                raise ValueError(f"the limit {field.name} must be a number above 0, got {show(value)}.")


def check_limit(limits: Limits, name: str, value: float, what: str, line: int | None = None) -> None:
    if value > (limit := getattr(limits, name)):
        remedy = Remedy(
            "If the file is sound, pass limits=Limits({0}=...).",
            name,
            shell="If the file is sound, pass --limit {0}=NUMBER.",
            r="If the file is sound, pass limits=list({0}=...).",
            gui="If the file is sound, start the GUI with --limit {0}=NUMBER.",
        )
        raise FormatError(Message(f"{what}, past the limit of {limit:,.0f}.", remedy), line=line)
