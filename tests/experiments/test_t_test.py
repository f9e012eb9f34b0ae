import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import RepeatedKFold, ShuffleSplit

import pymldr


def test_it_is_the_paired_test_with_a_larger_variance(emotions):
    learners = [pymldr.classifiers.MLkNN(), pymldr.classifiers.BRkNN(), pymldr.classifiers.LinearClassifier()]
    results = pymldr.experiments.compare(learners, emotions, cv=4, seeds=2, metrics="macro_fmeasure")
    folds = results.frame.pivot_table("value", "fold", "estimator")
    for each in results.t_test().itertuples():
        plain = stats.ttest_rel(folds[each.first], folds[each.second])
        assert each.t == pytest.approx(plain.statistic * np.sqrt((1 / 4) / (1 / 4 + 1 / 3)))
        assert each.p == pytest.approx(2 * stats.t.sf(abs(each.t), 3))
        assert (each.low > 0 or each.high < 0) == (each.p < 0.05)
    assert results.t_test(control="BRkNN", test_share=1e-12)["p"][0] == pytest.approx(
        stats.ttest_rel(folds["BRkNN"], folds["MLkNN"]).pvalue
    )


@pytest.mark.parametrize(
    ("cv", "ratio"),
    [
        (RepeatedKFold(n_splits=2, n_repeats=4, random_state=0), 1),
        (ShuffleSplit(8, test_size=0.3, random_state=0), 3 / 7),
    ],
)
def test_repeats_do_not_shrink_the_correction(emotions, cv, ratio, tmp_path):
    learners = [pymldr.classifiers.MLkNN(), pymldr.classifiers.BRkNN()]
    pymldr.experiments.compare(learners, emotions[:200], cv=cv, metrics="accuracy", store=tmp_path)
    results = pymldr.experiments.read_results(tmp_path)
    folds = results.frame.pivot_table("value", "fold", "estimator")
    expected = stats.ttest_rel(folds["MLkNN"], folds["BRkNN"]).statistic / np.sqrt(1 + 8 * ratio)
    assert results.t_test()["t"].item() == pytest.approx(expected)

    results.cells["test_share"] = np.nan
    with pytest.raises(ValueError, match=r"test_share=0\.2"):
        results.t_test()
    assert results.t_test(test_share=ratio / (1 + ratio))["t"].item() == pytest.approx(expected)
