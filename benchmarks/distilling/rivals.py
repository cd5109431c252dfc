"""Small models that are trained on the labels. Each is tuned on a quarter of the training rows."""

from itertools import product

import lightgbm
import numpy as np
from scipy.sparse.linalg import lsqr
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.preprocessing import OneHotEncoder

# With no penalty, many classes at a high rate diverge.
_STEADY = {"lambda_l2": 1, "num_threads": 1}


def score(outputs, y):
    """Accuracy, or the RMSE of one column."""
    if outputs.shape[1] == 1:
        return np.sqrt(np.mean((outputs[:, 0] - y) ** 2))
    return np.mean(outputs.argmax(axis=1) == y)


def leaf_refinement(X, y, new, classes, nodes):
    """Buschjäger and Morik (2021): a forest of small trees, whose leaves are then fitted together.

    They descend the squared error from the forest's own leaves, for some epochs. This solves the
    same problem, and a penalty on the change takes the place of stopping early.
    """
    kind = RandomForestClassifier if classes else RandomForestRegressor
    wanted = np.eye(classes)[y.astype(int)] if classes else y[:, None]
    for trees in (count for count in (1, 2, 4, 8, 16, 32, 64, 128) if 3 * count <= nodes):
        forest = kind(trees, max_leaf_nodes=(nodes // trees + 1) // 2, random_state=1).fit(X, y)
        predict = forest.predict_proba if classes else lambda rows: forest.predict(rows)[:, None]  # noqa: B023
        coder = OneHotEncoder(handle_unknown="ignore").fit(forest.apply(X))
        leaves, new_leaves = (coder.transform(forest.apply(rows)) for rows in (X, new))
        lacking, start = wanted - predict(X), predict(new)
        for penalty in (1, 10, 100, 1000):
            changes = [lsqr(leaves, column, damp=penalty**0.5)[0] for column in lacking.T]
            yield start + new_leaves @ np.column_stack(changes)


def small_lightgbm(X, y, new, classes, nodes):
    """Each round has a tree for each class, unless there are two."""
    task = {"objective": "multiclass", "num_class": classes} if classes > 2 else {}
    task = {"objective": "binary"} if classes == 2 else task
    for leaves, rate in product((2, 4, 8, 16, 32), (0.05, 0.15, 0.5)):
        if rounds := min(nodes // ((2 * leaves - 1) * task.get("num_class", 1)), 400):
            settings = task | {"num_leaves": leaves, "learning_rate": rate, "verbose": -1}
            model = lightgbm.train(settings | _STEADY, lightgbm.Dataset(X, y), rounds)
            for used in (rounds, rounds // 3 + 1, rounds // 10 + 1):
                outputs = model.predict(new, num_iteration=used).reshape(len(new), -1)
                yield np.hstack([1 - outputs, outputs]) if classes == 2 else outputs


def tuned_score(rival, train, test, classes, nodes):
    """A rival yields the outputs of each of its settings."""
    (X, y), cut = train, len(train[1]) * 3 // 4
    scores = [score(one, y[cut:]) for one in rival(X[:cut], y[:cut], X[cut:], classes, nodes)]
    best = np.argmax(scores) if classes else np.argmin(scores)
    settings = enumerate(rival(X, y, test[0], classes, nodes))
    return score(next(outputs for place, outputs in settings if place == best), test[1])
