"""The search's kernels beside plain references."""

import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, chi2_contingency

from linkagelab.interactions.cuts import best_cuts
from linkagelab.interactions.features import Features
from linkagelab.interactions.scan import scan
from linkagelab.interactions.stepwise import Classes, Stepwise
from linkagelab.interactions.view import SMALL_SET, View
from linkagelab.stats.evidence import association, chi2_evidence


def features_of(X):
    return Features(
        np.array([(j, 1, 1) for j in range(X.shape[1])]), X.astype(np.uint16), np.arange(X.shape[1])
    )


@pytest.mark.parametrize("order", [3, 4])
def test_a_scan_scores_every_set(order):
    rng = np.random.default_rng(0)
    X, residuals = rng.integers(2, size=(640, 8)), rng.permutation(np.repeat([-1.0, 1.0], 320))
    view = View.of(residuals, np.arange(640))
    found = scan(view, view.arrange(features_of(X).condition_bits), np.arange(8), order, -1, map)
    expected = {}
    for members in combinations(range(8), order):
        odd = X[:, members].sum(1) % 2 == 1
        if total := residuals[odd].sum():
            expected[members] = total**2 / (640 * odd.var() + SMALL_SET)
    assert {members: score for score, members in found if score} == pytest.approx(expected)


@given(seed=st.integers(0, 999), n_classes=st.integers(2, 4))
def test_stepwise_updates_equal_lstsq(seed, n_classes):
    rng = np.random.default_rng(seed)
    X, labels = rng.integers(2, size=(200, 6)), rng.permutation(200) % n_classes
    features = features_of(X)
    bits = features.rule_bits([(), *((2 * a, 2 * b) for a, b in combinations(range(6), 2))])
    classes = Classes.of(features, labels)
    model = Stepwise(bits, classes)
    for candidate in rng.permutation(15)[:8] + 1:
        model.add(candidate)
    model.drop(3)
    model.add(15)
    model.drop(1)
    design = features.flags(bits[model.chosen]).T.astype(float)
    solution, errors = np.linalg.lstsq(design, classes.targets[labels])[:2]
    assert model.coefficients == pytest.approx(solution, abs=1e-8)
    assert model.error == pytest.approx(errors.sum())


@given(seed=st.integers(0, 999))
def test_a_simplified_rule_holds_on_the_same_rows(seed):
    rng = np.random.default_rng(seed)
    features = features_of(rng.integers(2, size=(100, 4)))
    nested = [0, features.contrast([0, 1]), features.contrast([0, 1, 2, 3])]
    rule = tuple(2 * feature + int(rng.integers(2)) for feature in nested)
    simple = features.simplest(rule)
    assert sorted(features.members(factor >> 1) for factor in simple) == [(0,), (1,), (2, 3)]
    assert np.array_equal(*features.rule_bits([rule, simple]))


def test_cuts_are_found_where_only_the_other_axis_reveals_them():
    rng = np.random.default_rng(0)
    codes, cells = rng.integers(50, size=2000), rng.integers(2, size=2000)
    assert best_cuts(codes, 50, cells, cells ^ ((codes > 9) & (codes <= 36))) == [9, 36]
    assert best_cuts(codes, 50, cells, rng.integers(2, size=2000)) == []


def test_evidence_goes_on_where_p_values_underflow():
    assert chi2_evidence(30, 4) == pytest.approx(-chi2.logsf(30, 4))
    assert chi2_evidence(5000, 2) == pytest.approx(2500)


def test_association_is_the_g_test():
    counts = np.array([[30.0, 10], [15, 45]])
    p_value = chi2_contingency(counts, correction=False, lambda_="log-likelihood").pvalue
    assert association(counts) == pytest.approx(-np.log(p_value))


SMALL_FITS = """
import numpy as np
from linkagelab.gesmc.estimator import GESMCClassifier
from linkagelab.interactions.estimator import LinkageClassifier
rng = np.random.default_rng(0)
X = rng.integers([3, 2, 2], size=(160, 3))
y = (X[:, 0] % 2) ^ X[:, 1] ^ (rng.random(160) < 0.05)
for model in GESMCClassifier(random_state=0), LinkageClassifier(random_state=0):
    print(model.fit(X, y).describe(), model.predict_proba(X).round(6).tolist())
"""


@pytest.mark.system
@pytest.mark.parametrize(
    "setting", [{"NUMBA_DISABLE_JIT": "1"}, {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CPU_NAME": "generic"}]
)
def test_results_do_not_depend_on_the_compiler(setting):
    def output(extra):
        command = [sys.executable, "-c", SMALL_FITS]
        return subprocess.check_output(command, env=os.environ | extra, text=True)

    assert output(setting) == output({})
