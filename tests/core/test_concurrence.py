import math

import numpy as np
import pytest

from tests.support import from_labels, random_labels


@pytest.mark.parametrize(("seed", "labels"), [(0, 5), (1, 12), (2, 200)])
@pytest.mark.parametrize("proportion", [None, 0.5, 1])
def test_interactions_match_a_brute_force_version(seed, labels, proportion):
    mld = from_labels(random_labels(seed, 300, labels))
    table, frame = mld.labels, mld.dataset
    minority = table[table["IRLbl"] > mld.measures.meanIR].sort_values("SCUMBLE", ascending=False, kind="stable")
    majority = table.index.difference(minority.index)
    wanted = max(3, math.ceil(len(minority) / 10)) if proportion is None else math.ceil(len(minority) * proportion)
    interactions = mld.label_interactions(proportion=proportion)
    assert list(interactions) == minority.index[:wanted].tolist()
    for label, counts in interactions.items():
        joint = frame.loc[frame[label] == 1, majority].sum()
        assert counts.to_dict() == joint[joint > 0].to_dict()
        assert counts.is_monotonic_decreasing


def test_interactions_of_scattered_labels(tickets):
    assert {name: counts.to_dict() for name, counts in tickets.label_interactions().items()} == {
        "urgent": {"bug": 1, "ui-ux": 1}
    }


def test_balanced_labels_have_no_interactions():
    mld = from_labels(np.eye(3))
    assert mld.label_interactions() == {}
    assert "No label is a minority label" in str(mld.concurrence_report())


def test_the_report_as_text_and_pdf(genbase, tmp_path):
    report = genbase.concurrence_report()
    assert report.labels["SCUMBLE"].is_monotonic_decreasing
    report.save(tmp_path / "report.txt")
    text = (tmp_path / "report.txt").read_text()
    assert "SCUMBLE 0.0287591" in text
    assert "Minority label PDOC00014 (count 2) occurs with\n  PDOC00154  1\n  PDOC00791  1" in text
    names = {text.get_text().split()[0] for text in report.plot().texts}
    assert names == {"PDOC00660", "PDOC00653", "PDOC00014", "PDOC00271", "PDOC00154", "PDOC00791"}
    report.save(tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().count(b"/Type /Page ") == 2
    with pytest.raises(ValueError, match=".pdf or .txt"):
        report.save(tmp_path / "report.doc")
