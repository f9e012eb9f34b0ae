import re

import numpy as np
import pytest

import pymldr
from pymldr.report import rendering


def saved(name, format):
    mld = pymldr.MLD.from_arrays(np.ones((2, 1)), np.eye(2), label_names=[name, "plain"])
    return rendering.image(lambda: mld.plot("label_bars"), format)


def test_a_letter_that_the_usual_font_lacks_comes_from_another():
    """STIX, which comes with matplotlib, has this one; so may a font of the system."""

    def fonts(name):
        return set(re.findall(rb"/BaseFont /(?:\w{6}\+)?([\w-]+)", saved(name, "pdf")))

    assert fonts("ⓐ") > fonts("a")


def test_a_letter_that_no_font_has_is_announced_but_svg_keeps_it():
    with pytest.warns(pymldr.LossWarning, match="no font on this computer has"):
        saved("𒀀𓀀𗀀", "png")
    assert "𗀀" in saved("𗀀", "svg").decode()
