from functools import partial

import numpy as np
import pytest
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression

from linkagelab.stats.categorical import Categorical
from linkagelab.stats.evidence import critical_value, sparse_critical_value
from linkagelab.stats.glm import grams, information, maximise
from linkagelab.stats.links import Multinomial


def softmax_sample(classes, rows, terms, seed=0):
    rng = np.random.default_rng(seed)
    design = np.vstack([np.ones(rows), rng.normal(size=(terms - 1, rows))])
    linear = rng.normal(size=(classes, 3)) @ design[1:4]
    return design, (linear + rng.gumbel(size=linear.shape)).argmax(0)


@pytest.mark.parametrize("count, size, rows", [(2, 3, 50), (2, 40, 7001), (30, 9, 12_345)])
def test_grams_are_the_weighted_sums_of_products(count, size, rows):
    rng = np.random.default_rng(0)
    design, weights = rng.normal(size=(size, rows)), rng.random((count, rows))
    assert np.allclose(grams(design, weights), [(design * w) @ design.T for w in weights])


def test_the_coupled_information_is_the_change_of_the_gradient():
    design, labels = softmax_sample(4, 200, 4)
    link, point = Multinomial(coupled=True, floor=0), np.random.default_rng(1).normal(size=16)

    def at(point):
        return link.likelihood(labels, np.ones(200), point.reshape(4, 4) @ design)

    changes = [(at(point - h).slopes - at(point + h).slopes) @ design.T for h in 1e-5 * np.eye(16)]
    (whole,) = information(design, at(point).curvature, at(point).coupling)
    assert np.allclose(whole, np.reshape(changes, (16, 16)) / 2e-5, atol=1e-5)


@pytest.mark.parametrize("classes, shortfall", [(3, 0.02), (6, 0.1), (20, 0.5)])
def test_a_wide_fit_reaches_the_maximum_that_scikit_learn_does(classes, shortfall):
    design, labels = softmax_sample(classes, 2000, 30)
    response = Categorical(labels, np.ones(2000))
    likelihood = partial(response.link.likelihood, labels, response.weights)
    ours = maximise(design, likelihood, response.start(response.link, 30), 1.0).coefficients
    peer = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000).fit(design.T, labels)
    reached, best = (likelihood(c @ design).value - (c**2).sum() / 2 for c in (ours, peer.coef_))
    assert best - reached < shortfall


def test_the_score_of_many_sparse_classes_has_no_heavy_tail():
    design, labels = softmax_sample(40, 1200, 16)
    response = Categorical(labels, np.ones(1200))
    linear, p_values = response.fit(design[:4]).linear, []
    for i in range(4, 16):
        for j in range(4, i):
            score = response.score(linear, design[:4], (design[[i]] * design[j]) ** 3)
            p_values.append(chi2.sf(*score.statistic(np.arange(1))))
    assert min(p_values) > 0.01 / len(p_values)


def test_sparse_classes_raise_the_critical_value_and_full_ones_do_not():
    few, many = sparse_critical_value(np.full(2, 20.0), 200, np.array([3, 10**6]))
    assert few > 3 * 199  # the statistic of three rows of one class, which chance often gives
    assert many < critical_value(np.array(20.0), 199)
