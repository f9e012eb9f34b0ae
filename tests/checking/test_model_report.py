import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import f1_score, precision_recall_fscore_support, precision_score, recall_score
from sklearn.svm import LinearSVC

import pymldr
from pymldr.classifiers import BinaryRelevance, LabelTree, LinearClassifier, MLkNN
from pymldr.cli import main
from pymldr.resampling import MLROS
from tests.support import helpdesk_frame

PLOTS = ["confusions", "calibration", "trade", "slices", "learning_curve"]


@pytest.fixture(scope="module")
def model(emotions):
    return pymldr.train(emotions[::2], LinearClassifier(), scoring="macro_fmeasure")


@pytest.fixture(scope="module")
def case(model, emotions):
    test, by = emotions[1::2], np.array(["a", "b", "c", "c"] * 74)
    found = model.predict(test)
    report = model.report(test, by=by, learning_curve=emotions[::2])
    return report, test.to_xy()[1], found.indicators.to_numpy(), found.scores.to_numpy(), by


def test_scores_intervals_and_baseline(case, model, emotions):
    report, truth, given, _, _ = case
    assert report.scores["value"].equals(model.evaluate(emotions[1::2], metrics=list(report.scores.index)))
    learned, ranks = emotions[::2].to_xy()[1], emotions[::2].labels["count"].rank(ascending=False)
    best = max(range(1, 7), key=lambda n: f1_score(learned, np.tile(ranks <= n, (len(learned), 1)), average="micro"))
    always = np.tile(ranks <= best, (len(truth), 1))
    for average in ("micro", "macro"):
        row = report.scores.loc[f"{average}_fmeasure"]
        assert row["baseline"] == pytest.approx(f1_score(truth, always, average=average))

        def score(rows, axis=None if average == "micro" else 0):
            return np.mean(2 * (truth * given)[rows].sum(axis) / (truth + given)[rows].sum(axis))

        theirs = stats.bootstrap([np.arange(len(truth))], score, vectorized=False, n_resamples=2000, rng=0)
        assert [row["low"], row["high"]] == pytest.approx(theirs.confidence_interval, abs=0.007)
    exact = report.scores.loc["subset_accuracy"]
    assert exact["high"] - exact["low"] == pytest.approx(
        3.92 * (exact["value"] * (1 - exact["value"]) / 296) ** 0.5, rel=0.1
    )


def test_the_tables(case, model):
    report, truth, given, scores, by = case
    labels, names = report.labels.loc[model.label_names], model.label_names
    np.testing.assert_allclose(
        labels[["precision", "recall", "fmeasure", "support"]].T, precision_recall_fscore_support(truth, given)
    )
    assert labels["threshold"].tolist() == model.thresholds.tolist()
    for each in report.confusions.itertuples():
        assert (
            each.rows
            == ((truth > given)[:, names.index(each.missed)] & (truth < given)[:, names.index(each.given)]).sum()
        )
    assert report.confusions["rows"].sum() == (truth > given).sum(axis=1) @ (truth < given).sum(axis=1)
    np.testing.assert_allclose(
        report.calibration[["true", "mean"]].T, calibration_curve(truth.ravel(), scores.ravel(), n_bins=10), atol=1e-6
    )
    for each in report.trade[::40].itertuples():
        taken = scores >= each.threshold
        expected = [score(truth, taken, average="micro") for score in (precision_score, recall_score)]
        assert [each.precision, each.recall, each.tags_a_row] == pytest.approx([*expected, taken.sum(axis=1).mean()])
    assert list(report.slices.index) == ["c", "a", "b"]
    assert report.slices.loc["b", "fmeasure"] == pytest.approx(
        f1_score(truth[by == "b"], given[by == "b"], average="micro")
    )
    assert report.mistakes["score"][0] == pytest.approx(scores[truth < given].max())
    for each in report.mistakes.itertuples():
        cell = each.row, names.index(each.tag)
        assert (truth[cell], given[cell]) == ((1, 0) if each.mistake == "missed" else (0, 1))


def test_the_learning_curve_ends_at_the_model(case):
    curve = case[0].learning_curve
    assert list(curve.index) == [38, 75, 149, 297]
    assert curve["macro_fmeasure"][297] == pytest.approx(case[0].scores["value"]["macro_fmeasure"])


@pytest.mark.parametrize("options", [{}, {"learner": MLkNN(), "sampler": MLROS(), "group": "Team"}])
def test_a_saved_model_of_raw_rows_is_retrained_as_it_was_made(options, tmp_path):
    train, test = pymldr.MLD(helpdesk_frame(), tags="Tags"), helpdesk_frame(90, 1)
    pymldr.train(train.merge_labels({"account": ["billing", "login"]}), **options).save(tmp_path / "m.pymldr")
    report = pymldr.load_model(tmp_path / "m.pymldr").report(test, by="Opened", learning_curve=train)
    assert report.learning_curve["micro_fmeasure"][240] == pytest.approx(report.scores["value"]["micro_fmeasure"])
    assert list(report.slices.index) == sorted(test["Opened"].dt.strftime("%Y-%m").unique())
    assert ["whole groups" in note for note in report.notes] == [True] * bool(options)


def test_copies_of_a_row_do_not_narrow_the_intervals(emotions):
    def grouped(mld, copies):
        frame = mld.dataset.assign(song=[f"s{n}" for n in range(len(mld))])
        return pymldr.MLD(frame.loc[frame.index.repeat(copies)], mld.label_names)

    model = pymldr.train(grouped(emotions[::2], 1), MLkNN(), group="song")
    once, often = (model.report(grouped(emotions[1::2], copies)).scores for copies in (1, 5))
    pd.testing.assert_frame_equal(once, often)


def test_mistakes_name_their_words():
    frame = helpdesk_frame()[["Body", "Tags"]]
    model = pymldr.train(pymldr.MLD(frame, tags="Tags").select(labels=["billing", "login"]))
    with_new = pd.DataFrame({"Body": ["word1 invoice", "word2 password"], "Tags": ["new", "login"]})
    report = model.report(with_new)
    assert report.mistakes[["row", "mistake", "tag", "why", "tags"]].values.tolist() == [
        [0, "wrongly given", "billing", "“invoice”", "new"]
    ]
    assert "never saw" in report.notes[0]
    assert report.confusions.values.tolist() == [["new", "billing", 1, 1.0]]
    assert report.labels.loc["billing"].isna().tolist() == [False] * 4 + [True, False, False]


def test_slices_of_numbers_gaps_and_many_values(model, emotions):
    test = emotions[1::2]
    fifths = model.report(test, by=pd.Series([None, *range(295)], dtype=float)).slices["rows"]
    assert fifths.to_dict() == {f"{n} to {n + 58}": 59 for n in range(0, 295, 59)} | {"(missing)": 1}
    many = model.report(test, by=[f"v{n % 100}" for n in range(296)]).slices
    assert (len(many), many["rows"]["(others)"], many["low"].notna().sum()) == (25, 296 - 72, 1)
    for options, error in [
        ({"by": "nope"}, KeyError),
        ({"by": [1]}, ValueError),
        ({"learning_curve": True}, TypeError),
        ({"topk": 1}, TypeError),
    ]:
        with pytest.raises(error, match=r"nope|296 rows|does not keep|top_k"):
            model.report(test, **options)
    assert model.report(test, top_k=1).labels["given"].sum() == 296


def test_plots_and_files(case, tmp_path):
    report = case[0]
    assert all(report.plot(kind).has_data() for kind in PLOTS)
    assert report.plot("confusions").collections[0].get_array().sum() == report.confusions["rows"].sum()
    report.save(tmp_path / "r.json")
    assert json.loads((tmp_path / "r.json").read_text())["scores"][0]["metric"] == "micro_fmeasure"
    assert report.to_html().count("<img") == 5
    assert report.mistakes["row"].min() + 1 == min(
        int(each.split(",")[0]) for each in report.to_html().split(">Row ")[1:]
    )


@pytest.mark.parametrize("seed", range(8))
def test_any_small_case_gets_a_page(seed):
    rng = np.random.default_rng(seed)
    X, Y = rng.random((60, 3)), (rng.random((60, [1, 3, 130, 4][seed % 4])) < 0.3) * 1.0
    learner = [LinearClassifier(), BinaryRelevance(LinearSVC()), LabelTree(), "RidgeClassifier"][seed % 4]
    model = pymldr.train(pymldr.MLD.from_arrays(sparse.csr_array(X[:40]), Y[:40]), learner, cv=None)
    truth = np.where(rng.random(Y.shape) < 0.2, np.nan, Y * (seed != 5))[40 : 41 if seed > 5 else 60]
    report = model.report(pymldr.MLD.from_arrays(X[40 : 40 + len(truth)], truth, missing_labels="keep"))
    assert report.calibration["scores"].sum() == (~np.isnan(truth)).sum()
    assert (report.scores["low"] <= report.scores["value"]).all()
    assert "nan" not in report.to_html().split("<main>")[1].split("<img")[0].replace('"', " ").split()


def test_in_the_shell(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.save("m.pymldr")
    command = ["evaluate", "m.pymldr", "emotions", "--by", "BHSUM1"]
    assert main([*command, "--report", "r.json", "--json", "--top-k", "2", "--learning-curve", "emotions"]) == 0
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["scores"][0]["value"] == json.loads(capsys.readouterr().out)["micro_fmeasure"]
    assert (len(report["slices"]), report["learning_curve"][-1]["rows"]) == (5, 593)
    assert main(command) == 2
