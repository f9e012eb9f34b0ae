"""scikit-learn's perceptron, with a schedule for its steps."""

from typing import Self

import numpy as np
from sklearn.neural_network import MLPClassifier

from pymldr.core.arrays import Matrix
from pymldr.learning.seeding import draw_seed, generator


class AnnealedPerceptron(MLPClassifier):
    """Trains for all its `max_iter` passes, the last of them with ever smaller steps."""

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        given = self.get_params()
        self.set_params(
            batch_size=min(len(y), int(np.clip(len(y) // 16, 32, 200))),
            n_iter_no_change=self.max_iter,
            random_state=np.random.RandomState(draw_seed(generator(self.random_state))),
        )
        for share, slowing in ((0.7, 1), (0.2, 4), (0.1, 16)):
            self.set_params(
                max_iter=max(1, round(share * given["max_iter"])),
                learning_rate_init=given["learning_rate_init"] / slowing,
                warm_start=slowing > 1,
            )
            super().fit(X.astype(np.float32), y)
        return self.set_params(**given)
