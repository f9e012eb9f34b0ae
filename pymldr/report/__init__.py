"""What is in a data set, in plain words, tables and plots. `MLD.report` makes one; the GUI shows the same parts."""

from pymldr.report.document import Report
from pymldr.report.finding import Finding

__all__ = ["Finding", "Report"]
