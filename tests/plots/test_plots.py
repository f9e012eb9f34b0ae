import itertools
import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgba

from pymldr import plots
from pymldr.plots.kinds import KINDS
from tests.support import from_labels, random_labels


@pytest.fixture(scope="module")
def many():
    return from_labels(random_labels(0, 400, 983), [f"a rather long name for tag {n}" for n in range(983)])


def texts_of(ax):
    ticks = [*ax.get_xticklabels(), *ax.get_yticklabels()] if ax.axison else []
    return [text for text in (*ax.texts, ax.title, *ticks) if text.get_text()]


def assert_legible(ax):
    ax.figure.draw_without_rendering()
    names = [*ax.texts, ax.title, *(ax.get_yticklabels() if ax.get_xlabel() == "Instances" else [])]
    boxes = [(text.get_text(), text.get_window_extent()) for text in names if text.get_text()]
    for (first, box), (second, other) in itertools.combinations(boxes, 2):
        assert not box.padded(-0.5).overlaps(other.padded(-0.5)), (first, second)
    for name, box in boxes:
        assert ax.figure.bbox.padded(1).contains(*box.min), name
        assert ax.figure.bbox.padded(1).contains(*box.max), name


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["emotions", "birds", "genbase", "many"])
def test_no_text_collides_or_is_cut_off(request, name, kind):
    assert_legible(request.getfixturevalue(name).plot(kind))


def test_plots_fit_the_axes_they_are_given(birds):
    _, axes = pyplot.subplots(2, 2, figsize=(13, 8), layout="constrained")
    drawn = birds.plot(["LC", "label bars", "lsb", "AT"], ax=axes)
    assert drawn == list(axes.flat)
    assert len(pyplot.get_fignums()) == 1
    for ax in drawn:
        assert_legible(ax)


def test_chord_numbers():
    mld = from_labels([[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]], list("abcd"))
    display = plots.ConcurrenceDisplay.from_mld(mld)
    assert display.counts.to_numpy().tolist() == [[3, 2, 1, 0], [2, 2, 1, 0], [1, 1, 1, 0], [0, 0, 0, 1]]
    assert display.arcs.to_dict() == {"a": 4, "b": 3, "c": 2, "d": 1}
    assert [text.get_text() for text in display.texts_] == ["a (3)", "b (2)", "c (1)", "d (1)"]


def test_the_commonest_are_shown_and_the_plot_says_so(many):
    for display, shown in ((plots.ConcurrenceDisplay, 15), (plots.LabelBarsDisplay, 50)):
        drawn = display.from_mld(many)
        assert drawn.counts.index.tolist() == many.labels["count"].nlargest(shown).index.tolist()
        assert f"The {shown} commonest of 983 labels." in [text.get_text() for text in drawn.ax_.texts]
    assert len(plots.LabelBarsDisplay.from_mld(many, labels=range(60)).counts) == 60
    assert len(plots.ConcurrenceDisplay.from_mld(many, top=4).counts) == 4


def test_labelset_bars_add_up_to_the_instances(birds):
    display = plots.LabelsetBarsDisplay.from_mld(birds)
    assert sum(bar.get_width() for bar in display.bars_) == 645
    assert display.counts.iloc[[0, 1, -1]].to_dict() == {
        "(no label)": 294,
        "Pacific Wren": 30,
        "(83 other labelsets)": 93,
    }


@pytest.mark.parametrize("name", ["emotions", "genbase", "many"])
def test_histograms_count_every_value_once(request, name):
    mld = request.getfixturevalue(name)
    for display, values in (
        (plots.LabelHistogramDisplay, mld.labels["count"]),
        (plots.LabelsetHistogramDisplay, mld.labelsets),
        (plots.CardinalityDisplay, mld.instances["labelcount"]),
    ):
        drawn = display.from_mld(mld)
        assert [bar.get_height() for bar in drawn.bars_] == [
            values.between(b.left, b.right).sum() for b in drawn.counts.index
        ]
        assert drawn.counts.sum() == len(values)


def test_attribute_types(tickets):
    counts = plots.AttributeTypesDisplay.from_mld(tickets).counts
    assert counts.to_dict() == {"numeric": 1, "nominal": 2, "string": 1, "date": 1, "label": 3}


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "attribute_types"])
def test_with_no_rows_the_plot_says_so(emotions, kind):
    assert "no instances" in emotions[:0].plot(kind).texts[0].get_text()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [[[1]], [[0, 0]], np.eye(2)])
def test_tiny_data(kind, rows):
    assert_legible(from_labels(rows).plot(kind))


def test_with_no_labels_the_chord_diagram_says_so():
    assert "no instance has a label" in from_labels([[0, 0]]).plot().texts[0].get_text()


@pytest.mark.parametrize("kind", ["LC", "LB", "LSB"])
def test_names_are_not_mathematics(kind):
    ax = from_labels([[1, 1]], [r"$\broken$", "$x_1$"]).plot(kind, title=r"$\also$")
    ax.figure.draw_without_rendering()
    assert any(r"$\broken$" in text.get_text() for text in texts_of(ax))


def test_options(emotions):
    ax = emotions.plot("LB", title="Moods", color="teal")
    assert (ax.get_title(), ax.patches[0].get_facecolor()) == ("Moods", to_rgba("teal"))
    for options, words in [
        ({"kind": "XY"}, "label_bars"),
        ({"color": "tael"}, "colour"),
        ({"top": 0}, "top"),
        ({"kind": "CH", "top": 3}, "does not apply"),
    ]:
        with pytest.raises(ValueError, match=words):
            emotions.plot(**options)
    assert len(pyplot.get_fignums()) == 1


def test_plotting_changes_no_global_setting_and_shows_nothing():
    code = """
import matplotlib, pymldr
matplotlib.use("agg")
from matplotlib import pyplot
pyplot.show = lambda: print("shown")
before = dict(matplotlib.rcParams)
pymldr.load("emotions").plot(["LC", "LB"])
print(dict(matplotlib.rcParams) == before)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "True\n"


@pytest.mark.parametrize(("limits", "expected"), [((0.94, 1.06), ["1"]), ((0.5, 3.5), ["1", "2", "3"])])
def test_whole_ticks_never_repeat_a_number(limits, expected):
    from pymldr.plots.style import whole_ticks

    ax = pyplot.subplots(subplot_kw={"xlim": limits})[1]
    whole_ticks(ax.xaxis)
    shown = [tick.get_text() for tick in ax.get_xticklabels() if limits[0] <= tick.get_position()[0] <= limits[1]]
    assert shown == expected
