import numpy as np
import pytest
from scipy import stats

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
