"""A web page for looking at multi-label data and preparing it, without programming. It needs the extra ``gui``."""

from pymldr.gui.serving import Running, launch

__all__ = ["Running", "launch"]
