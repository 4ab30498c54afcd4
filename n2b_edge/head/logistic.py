"""Small logistic regressions by Newton's method, drawn towards a prior so that little data gives a sound answer."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def fit_logistic(positives: Floats, negatives: Floats, prior: Floats, firmness: Floats) -> Floats:
    """Weights for rows of features, with both classes counting alike; the penalty is firmness * (w - prior)^2 / 2."""
    signed = np.concatenate([positives, -negatives])
    counts = np.array([len(positives), len(negatives)])
    shares = np.repeat(counts.min() / np.maximum(counts, 1), counts)

    def cost(weights: Floats) -> float:
        margins = signed @ weights
        return (
            shares @ (np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0))
            + firmness @ (weights - prior) ** 2 / 2
        )

    weights, lowest = prior, cost(prior)
    for _ in range(30):
        wrong = 0.5 - 0.5 * np.tanh(signed @ weights / 2)
        slope = firmness * (weights - prior) - (shares * wrong) @ signed
        move = np.linalg.solve((signed.T * (shares * wrong * (1 - wrong))) @ signed + np.diag(firmness), slope)
        if move @ slope < 1e-3:
            break
        while (reached := cost(weights - move)) > lowest:
            move /= 2
        weights, lowest = weights - move, reached
    return weights
