"""The tree as a scikit-learn classifier, and as text."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pymldr.classifiers.c45.table import Coder
from pymldr.classifiers.c45.tree import Grower
from pymldr.core.capabilities import Capabilities
from pymldr.core.display import printable
from pymldr.core.docstrings import borrowing
from pymldr.learning.base import checked_classes
from pymldr.learning.features import checked_features, take_rows
from pymldr.learning.parameters import BOOLEAN, SEQUENCE, Rule, between, check_parameters, one_of, whole


class C45Classifier(ClassifierMixin, BaseEstimator):
    """C4.5 (Quinlan 1993) as Weka's J48 does it, for one class a row.

    It has gain ratio, a branch per nominal value, missing values, and pessimistic pruning. As in J48, values less than
    1e-5 apart are never parted, so scale up a feature that is as small as that.

    Parameters
    ----------
    confidence : float, default=0.25
        Smaller values prune more.
    min_samples_leaf : int, default=2
        At least two branches of a split must have so many rows.
    prune : bool, default=True
        Whether a subtree becomes a leaf if that is expected to err no more.
    subtree_raising : bool, default=True
        Whether pruning may also replace a node by its largest branch.
    categorical_features : "auto" or list, default="auto"
        With ``"auto"``, the nominals are a frame's categorical, boolean and category-like text columns, or an array's
        columns of only 0 and 1. A list names the numeric columns, if any, to take as nominal instead. Free text gives a
        column for each word, and identifiers held as text are not used.

    Attributes
    ----------
    n_leaves_ : int
        The leaves of the tree.
    n_nodes_ : int
        All its nodes.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> tree = pymldr.classifiers.C45Classifier().fit(X[::2], Y[::2, 3])
    >>> round(tree.score(X[1::2], Y[1::2, 3]), 1)
    0.9
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "confidence": between(0, 0.5, above=True),
        "min_samples_leaf": whole(1),
        "prune": BOOLEAN,
        "subtree_raising": BOOLEAN,
        "categorical_features": one_of("auto") | SEQUENCE,
    }

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        min_samples_leaf: int = 2,
        prune: bool = True,
        subtree_raising: bool = True,
        categorical_features: Any = "auto",
    ) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.prune = prune
        self.subtree_raising = subtree_raising
        self.categorical_features = categorical_features

    @borrowing()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree, and prune it.

        Parameters
        ----------
        y : array
            A class for each row.
        sample_weight : array, optional
            A weight counts as so many rows, so weights that add up to 1 give no split.

        Returns
        -------
        self
        """
        grower = self._grower()
        X = checked_features(self, X, reset=True)
        self.classes_, classes = checked_classes(self, X, y)
        weights = None
        if sample_weight is not None:
            weights = np.array(sample_weight, dtype=float)
            if weights.shape != classes.shape or (weights < 0).any() or not 0 < weights.sum() < np.inf:
                raise ValueError("sample_weight must have a weight for each row, none negative and not all zero.")
            used = np.flatnonzero(weights)
            present, classes = np.unique(classes[used], return_inverse=True)
            X, weights, self.classes_ = take_rows(X, used), weights[used], self.classes_[present]
        self._coder = self._coder_for(X)
        self._tree = grower.grown(self._coder(X), classes, weights)
        n_children = self._tree.nodes.tests["n_children"]
        self.n_nodes_, self.n_leaves_ = len(n_children), int((n_children == 0).sum())
        return self

    @borrowing()
    def predict_proba(self, X: Any) -> np.ndarray:
        """Score each class.

        Returns
        -------
        array
            With a column for each of ``classes_``.
        """
        check_is_fitted(self)
        return self._tree.predict_proba(self._coder(checked_features(self, X, reset=False, by_name=True)))

    @borrowing()
    def predict(self, X: Any) -> np.ndarray:
        """Give each row's likeliest class.

        Returns
        -------
        array
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def export_text(self) -> str:
        """Give the tree as J48 prints it.

        Returns
        -------
        str
            A leaf shows its class, its training rows and, after a slash, its errors.

        Examples
        --------
        >>> days = pd.DataFrame({"wind": [1, 2, 8, 9]})
        >>> print(pymldr.classifiers.C45Classifier().fit(days, ["row", "row", "sail", "sail"]).export_text())
        wind <= 2: row (2.0)
        wind > 2: sail (2.0)
        """
        check_is_fitted(self)
        nodes, lines = self._tree.nodes, []
        pending = [(0, 0, -1, "")]
        while pending:
            node, parent, depth, test = pending.pop()
            line = "|   " * depth + test
            if nodes.tests["n_children"][node]:
                tests = enumerate(self._tests(node), nodes.tests["first_child"][node])
                pending += reversed([(child, node, depth + 1, each) for child, each in tests])
            else:
                counts = nodes.counts[node]
                size, wrong = round(float(counts.sum()), 2), round(float(counts.sum() - counts.max()), 2)
                name = printable(str(self.classes_[(counts if size else nodes.counts[parent]).argmax()]))
                line += f": {name} ({size}{f'/{wrong}' if wrong else ''})"
            lines.append(line)
        return "\n".join(filter(None, lines))

    def _tests(self, node: int) -> list[str]:
        test = self._tree.nodes.tests[node]
        feature, threshold = self._coder.features[test["feature"]], test["threshold"]
        name = printable(feature.name)
        if feature.kind == "nominal":
            return [f"{name} = {printable(value)}" for value in feature.values]
        shown = np.datetime64(int(threshold), "ms") if feature.kind == "date" else f"{threshold:.10g}"
        return [f"{name} <= {shown}", f"{name} > {shown}"]

    def _grower(self) -> Grower:
        check_parameters(self)
        return Grower(float(self.confidence), int(self.min_samples_leaf), bool(self.prune), bool(self.subtree_raising))

    @property
    def capabilities(self) -> Capabilities:
        """What it can do, as `pymldr.classifiers.Capabilities`."""
        return Capabilities(inputs="table", sparse_inputs=True, multi_label=False, weights=True)

    def _coder_for(self, X: Any) -> Coder:
        return Coder(X, self.categorical_features)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags
