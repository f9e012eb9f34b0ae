"""A web page that leads from a spreadsheet to tagged new rows, without programming. It needs the extra ``gui``."""

from pymldr.gui.serving import Running, launch

__all__ = ["Running", "launch"]
