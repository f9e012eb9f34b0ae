import pickle

import pytest

import pymldr
from pymldr.cli.messages import SHELL
from pymldr.core.errors import message_of
from pymldr.core.messages import PYTHON, Message, Option, Remedy, options_in, worded
from pymldr.gui.messages import GUI
from pymldr.r.messages import R


@pytest.mark.parametrize(
    ("wording", "end"),
    [
        (PYTHON, "pass dayfirst=True or dayfirst=False."),
        (SHELL, "pass --dayfirst or --monthfirst."),
        (R, "pass dayfirst=TRUE or dayfirst=FALSE."),
        (GUI, "pass “Dates: day first” or “Dates: month first”."),
    ],
)
def test_each_way_in_has_its_own_words_for_one_error(tmp_path, wording, end):
    (tmp_path / "t.csv").write_text("header=False,y\n01/02/2024,1\n")
    with pytest.raises(pymldr.FormatError) as caught:
        pymldr.read(tmp_path / "t.csv", label_names="y")
    message = message_of(pickle.loads(pickle.dumps(caught.value)))
    assert options_in(message) == [Option("dayfirst", True), Option("dayfirst", False)]
    assert worded(message, wording).endswith(
        f"attribute 'header=False': in '01/02/2024' the day may come first or second; {end}"
    )


def test_users_text_stays_text():
    message = Message("{tags} is odd;", Remedy("for {0}, pass {tags}.", "{header}", values={"tags": "it's $(x)"}))
    assert worded(message, SHELL) == "{tags} is odd; for {header}, pass --tags 'it'\\''s $(x)'."
    assert worded(Message("it is odd;", Remedy.in_python("use mld.drop.")), R) == "it is odd."
