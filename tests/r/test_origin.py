"""What an mldr object has no place for goes along with it. These need no R."""

import re
from dataclasses import replace

import pytest

import pymldr
from pymldr.formats.rlang.parsing import parse
from pymldr.formats.rlang.unparsing import unparse
from pymldr.formats.rlang.values import character
from pymldr.r.exchange import to_python, to_r_value

VERSION_1 = """{"version": 1,
"options": {"format": "csv", "tags": ["Tags"], "renamed": {"bigg": "pay::big"}, "parents": {"pay::big": ["pay"]}},
"columns": {"amount": {"decimal": ","}, "day": {"dayfirst": true}, "parts=ui": {"member_of": ["parts"]},
"pay::big": {"parent": "pay"}, "gone": {"decimal": ","}, "small": {"member_of": ["parts"]}}}"""


def through_r(mld):
    return to_python(parse(unparse(to_r_value(mld))))


def with_origin(mld, text):
    value = to_r_value(mld)
    return to_python(replace(value, attributes=value.attributes | {"pymldr.origin": character(text)}))


def spellings(mld):
    return {each.name: (each.decimal, each.dayfirst, each.member_of, each.parent) for each in mld._data.schema.columns}


@pytest.fixture
def orders(tmp_path):
    rows = ["1.200,50;13/01/2024;['ui'];pay::big", "3.400,50;14/02/2024;['db'];bigg", "2,25;15/03/2024;['db'];small"]
    (tmp_path / "old.csv").write_text("\n".join(["amount;day;parts;Tags", *rows * 5]))
    (tmp_path / "new.csv").write_text("amount,day,parts,Tags\n5.250,03/04/2024,['ui'],bigg\n")
    return (
        pymldr.read(tmp_path / "old.csv", tags="Tags").merge_labels({"pay::big": ["bigg"]}).add_parents(separator="::")
    )


def test_a_second_file_is_read_as_without_r(orders, tmp_path):
    back = through_r(through_r(orders))
    assert spellings(back) == spellings(orders)
    second = pymldr.read(tmp_path / "new.csv", like=back)
    assert second == pymldr.read(tmp_path / "new.csv", like=orders)
    assert second.dataset.loc[0, ["amount", "parts=ui", "pay::big", "pay"]].tolist() == [5250, 1, 1, 1]


@pytest.mark.parametrize("pattern", ["topic_*", re.compile("^TOPIC", re.IGNORECASE)])
def test_a_pattern_finds_the_new_labels_of_a_second_file(pattern, tmp_path):
    (tmp_path / "old.csv").write_text("x,topic_a\n0.5,1\n0.7,0\n")
    (tmp_path / "new.csv").write_text("x,topic_b,topic_a\n0.5,1,0\n")
    back = through_r(pymldr.read(tmp_path / "old.csv", label_pattern=pattern))
    assert list(pymldr.read(tmp_path / "new.csv", like=back).label_names) == ["topic_a", "topic_b"]


def test_libsvms_numbering_is_kept(tmp_path):
    (tmp_path / "old.svm").write_text("0,1 0:1 2:1\n1 1:1\n")
    (tmp_path / "new.svm").write_text("1 1:5\n")
    second = pymldr.read(tmp_path / "new.svm", like=through_r(pymldr.read(tmp_path / "old.svm")))
    assert second.dataset.iloc[0].tolist() == [0, 5, 0, 0, 1]


def test_data_with_nothing_to_remember_is_a_plain_mldr_object(emotions):
    assert to_r_value(emotions).attributes.keys() == {"names", "class"}


def test_version_1_opens_and_passes_over_columns_that_have_changed(orders):
    found = with_origin(orders, VERSION_1)
    assert spellings(found) == spellings(orders) | {"parts=db": (None, None, (), None)}
    assert found._data.read_options["renamed"] == {"bigg": "pay::big"}


def test_a_later_version_is_refused(orders):
    with pytest.raises(pymldr.FormatError, match="upgrade pymldr"):
        with_origin(orders, '{"version": 2}')
