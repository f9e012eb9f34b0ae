"""Where one idea has two words, both give the same, and neither overrides the other in silence."""

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from pymldr import MLD
from pymldr.classifiers import MLkNN
from pymldr.cli import main
from pymldr.ensembles import EBR, EasyEnsemble, EvolutionaryEnsemble, RAkEL
from pymldr.model.catalog import parse_estimator
from pymldr.model_selection import split


@pytest.fixture(scope="module")
def rows(emotions):
    return emotions[:80].select(features=range(8)).to_xy()


@pytest.mark.parametrize(
    "learner",
    [
        EBR(n_estimators=3),
        RAkEL(),
        EasyEnsemble(n_estimators=3),
        EvolutionaryEnsemble(population_size=4, n_generations=1),
    ],
    ids=lambda each: type(each).__name__,
)
def test_voting(learner, rows):
    soft, confidence, hard, majority = (
        learner.set_params(voting=voting, random_state=0).fit(*rows).predict_proba(rows[0]).tolist()
        for voting in ("soft", "confidence", "hard", "majority")
    )
    assert soft == confidence != hard == majority


@pytest.mark.parametrize(("scale", "scaling"), [(True, "standard"), (False, None), ("range", "range")])
def test_scale_is_scaling(rows, scale, scaling):
    new, old = (
        EasyEnsemble(n_estimators=2, random_state=0, **option).fit(*rows).predict_proba(rows[0])
        for option in ({"scale": scale}, {"scaling": scaling})
    )
    np.testing.assert_array_equal(new, old)


def test_the_neighbour_methods_take_a_way_to_scale(rows):
    X, Y = rows
    scaled = StandardScaler().fit_transform(X)
    np.testing.assert_allclose(
        MLkNN(scale="standard").fit(X, Y).predict_proba(X), MLkNN(scale=False).fit(scaled, Y).predict_proba(scaled)
    )


def test_label_names_and_group(tickets, tickets_frame, birds, tmp_path):
    assert MLD(tickets_frame, label_names=tickets.label_names) == tickets
    assert split(birds, group="location", random_state=0) == split(birds, groups="location", random_state=0)
    for flag in ("group", "groups"):
        assert main(["split", "birds", f"--{flag}", "location", "-o", str(tmp_path / f"{flag}.csv")]) == 0
    assert (tmp_path / "group-test.csv").read_bytes() == (tmp_path / "groups-test.csv").read_bytes()


def test_both_words_at_once_are_refused(rows, tickets_frame, birds):
    with pytest.raises(ValueError, match="pass only scale"):
        EasyEnsemble(scale=False, scaling="power").fit(*rows)
    with pytest.raises(TypeError, match="pass only group"):
        split(birds, group="location", groups="hasSegments")
    with pytest.raises(TypeError, match="not both"):
        MLD(tickets_frame, ["bug"], label_names=["urgent"])


@pytest.mark.parametrize("text", ["MLkNN(3, n_neighbors=5)", "RAkEL(k=2, k=3)", "BR(SVC, estimator=GaussianNB)"])
def test_an_argument_that_is_given_twice_is_refused(text):
    with pytest.raises(ValueError, match="twice"):
        parse_estimator(text)
