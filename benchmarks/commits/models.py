"""Fits the two models. Needs numpy and scipy, which docsfab itself does not."""

import numpy as np
from scipy import optimize, sparse, special

HIDDEN_UNITS = 8
EPOCHS = 12
BATCH = 16
DECAY = 8e-3


class PassageModel:
    """Softmax over a commit's candidates, of a linear score plus a small hidden layer."""

    def __init__(self, width):
        chance = np.random.default_rng(0)
        self.weights = chance.normal(0, 0.05, (width, HIDDEN_UNITS + 1)).astype("f")
        self.weights[:, 0] = 0
        self.bias = np.zeros(HIDDEN_UNITS + 1, "f")
        self.output = chance.normal(0, 0.3, HIDDEN_UNITS + 1).astype("f")

    def forward(self, rows):
        sums = rows @ self.weights + self.bias
        hidden = np.tanh(sums[:, 1:])
        return sums[:, 0] + hidden @ self.output[1:], hidden

    def gradients(self, rows, labels):
        """Of the log loss of each of the commit's edits. `labels` has a row of weights for each."""
        scores, hidden = self.forward(rows)
        chances = special.softmax(scores)
        shared = labels * chances
        each = (shared / (shared.sum(1, keepdims=True) + 1e-20)).mean(0)
        either = shared.max(0) / (shared.max(0).sum() + 1e-20)
        error = (chances - 0.7 * each - 0.3 * either) * len(labels) ** 0.3
        inner = np.column_stack([error, np.outer(error, self.output[1:]) * (1 - hidden**2)])
        return rows.T @ inner, inner.sum(0), np.r_[0, error @ hidden]


def fit_passages(commits, optional):
    """`commits` are pairs of rows and labels. Each mask in `optional` names columns that a user's
    checkout may lack, so they are now and then blanked."""
    chance = np.random.default_rng(0)
    model = PassageModel(commits[0][0].shape[1])
    parameters = model.weights, model.bias, model.output
    moments = [(np.zeros_like(one), np.zeros_like(one)) for one in parameters]
    steps = EPOCHS * (len(commits) // BATCH + 1)
    for step in range(1, steps + 1):
        batch = []
        for at in chance.integers(len(commits), size=BATCH):
            rows, labels = commits[at]
            for mask in optional:
                rows = rows * ~mask if chance.random() < 0.1 else rows
            batch.append(model.gradients(rows, labels))
        rate = 0.03 * (1 - step / steps) + 1e-4
        # Adam.
        for value, (mean, square), parts in zip(
            parameters, moments, zip(*batch, strict=True), strict=True
        ):
            gradient = sum(parts) / BATCH + DECAY * value
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            value -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
    return model


def matrix(signals, names):
    columns = {name: at for at, name in enumerate(names)}
    cells = [
        (row, columns[name], value)
        for row, own in enumerate(signals)
        for name, value in own.items()
        if name in columns
    ]
    rows, at, values = zip(*cells, strict=True)
    return sparse.csr_array((np.array(values, float), (rows, at)), (len(signals), len(names)))


def fit_logistic(rows, labels, penalties):
    """The weights, with the bias last."""

    def loss(weights):
        odds = rows @ weights[:-1] + weights[-1]
        error = special.expit(odds) - labels
        total = np.logaddexp(0, odds).sum() - odds @ labels + penalties @ weights[:-1] ** 2 / 2
        return total, np.r_[rows.T @ error + penalties * weights[:-1], error.sum()]

    start = np.zeros(rows.shape[1] + 1)
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
