"""Test statistics as surprises: minus the logarithm of a p-value, which never underflows."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, gammaln


def surprise(statistic: ArrayLike, freedom: ArrayLike) -> np.ndarray:
    """Of a chi-squared statistic with so many degrees of freedom."""
    half, shape = np.maximum(statistic, 1e-12) / 2, np.maximum(freedom, 1) / 2
    p_value = chdtrc(2 * shape, 2 * half)
    far_tail = half - (shape - 1) * np.log(half) + gammaln(shape)
    return np.where(p_value > 1e-300, -np.log(np.maximum(p_value, 1e-300)), far_tail)
