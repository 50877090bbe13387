"""The models behind the tests, beside statsmodels and scikit-learn."""

from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import ndtr
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

from linkagelab.stats.bases import KnotGrid, locate
from linkagelab.stats.categorical import Categorical
from linkagelab.stats.censoring import censored_sides, tobit
from linkagelab.stats.continuous import Continuous
from linkagelab.stats.glm import maximise
from linkagelab.stats.links import PROBIT
from linkagelab.stats.repeats import Clusters


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def design(rng):
    return np.vstack([np.ones(800), rng.normal(size=(3, 800))])


@pytest.mark.parametrize("classes", [2, 3, 9])
def test_logistic_regression_equals_scikit_learns(classes, design, rng):
    labels = (rng.normal(size=(classes, 4)) @ design + rng.gumbel(size=(classes, 800))).argmax(0)
    response = Categorical(labels, np.ones(800))
    reference = LogisticRegression(C=1e6, tol=1e-8, max_iter=999).fit(design.T, labels)
    ours = response.mean(response.fit(design).linear).T
    assert ours == pytest.approx(reference.predict_proba(design.T), abs=0.02)


def test_probit_and_the_score_test_equal_statsmodels(design, rng):
    y = (rng.random(800) < ndtr(design[1] + 0.2 * design[3])).astype(int)
    likelihood = partial(PROBIT.likelihood, y, np.ones(800))
    probit = maximise(design, likelihood, np.zeros((1, 4))).likelihood.value
    assert probit == pytest.approx(sm.Probit(y, design.T).fit(disp=False).llf, abs=0.02)
    null = sm.GLM(y, design[:2].T, sm.families.Binomial()).fit()
    ours = (
        Categorical(y, np.ones(800)).compare(design[:2], design[2:]).score.statistic(np.arange(2))
    )
    assert ours == pytest.approx((null.score_test(exog_extra=design[2:].T)[0].item(), 2), rel=0.01)


@pytest.mark.parametrize("inverse", [np.exp, lambda z: (z + 9) ** 2, lambda z: 5 - np.exp(-z / 2)])
def test_the_scale_on_which_effects_add_is_recovered(inverse, design, rng):
    latent = design[1] + rng.normal(size=800) / 2
    response = Continuous.of(inverse(latent), np.ones(800))
    assert np.corrcoef(response.rescaled(response.best_scale(design)).working, latent)[0, 1] > 0.998


def test_tobit_reaches_the_likelihood_of_the_truth(design, rng):
    y = np.maximum(design[1] + rng.normal(size=800), 0)
    sides = censored_sides(y, np.ones(800))
    truth = np.where(y > 0, -((y - design[1]) ** 2) / 2, norm.logcdf(-design[1])).sum()
    assert (sides == -1 * (y == 0)).all()
    assert 0 < tobit(design, y, np.ones(800), sides) - truth < 10


def test_scores_are_orthonormal_and_the_first_curve_is_straight(rng):
    values = rng.gamma(2, size=3000)
    grid = KnotGrid.learn(values, np.ones(3000), numeric=True)
    scores, curves = map(locate(grid.knots, values).evaluate, (grid.scores(6), grid.curves(10)))
    assert np.cov(scores) == pytest.approx(np.eye(6), abs=0.03)
    assert np.corrcoef(curves[0], values)[0, 1] == pytest.approx(1)


def test_the_correlation_within_subjects_is_estimated(rng):
    errors = np.repeat(rng.normal(size=2000), 4) + 3**0.5 * rng.normal(size=8000)
    clusters = Clusters(np.arange(8000) // 4, np.ones(8000), subjects=True, by_chance=False)
    assert clusters.correlation(errors[None]) == pytest.approx(0.25, abs=0.03)
