import itertools

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from linkagelab.drawing import new_figure
from linkagelab.interactions.plotting import draw_group, plot_group

NUMBERS, LEVELS = [1.0, 2.0, 4.0], ["low", r"$\bad$", "_high"]


def profile(x, series=2, outcomes=("ill",), interaction=True):
    givens = [f"_arm = {k}" for k in range(series)] if interaction else [""]
    points = pd.DataFrame(itertools.product(outcomes, givens, x), columns=["outcome", "given", "x"])
    estimate = np.linspace(0.2, 0.8, len(points))
    points = points.assign(estimate=estimate, low=estimate - 0.1, high=estimate + 0.05)
    points["additive"] = estimate / 2 if interaction else np.nan
    points.attrs = {"x": "dose", "continuous": x is NUMBERS}
    return points


def drawn(points, table=None):
    figure = new_figure(1)
    caption = draw_group(figure, points, table, "state")
    figure.draw_without_rendering()  # fails if a name is taken for mathematics
    return figure, caption


def values(axes, coordinate="y"):
    lines = axes.get_legend_handles_labels()[0]
    return sorted(value for line in lines for value in line.get_data()[coordinate == "y"])


@pytest.mark.parametrize("x", [NUMBERS, LEVELS])
def test_the_fit_stands_beside_the_additive_model(x):
    points = profile(x)
    figure, _ = drawn(points)
    fitted, additive = figure.axes
    assert values(fitted) == points["estimate"].tolist()
    assert values(additive) == points["additive"].tolist()
    heights = np.concatenate([p.vertices[:, 1] for c in fitted.collections for p in c.get_paths()])
    assert set(heights) == {*points["low"], *points["high"]}
    assert fitted.get_ylim() == additive.get_ylim()
    assert fitted.get_ylabel() == "Probability of state = ill"
    assert [text.get_text() for text in figure.legends[0].texts] == ["_arm = 0", "_arm = 1"]


def test_many_series_are_set_apart():
    assert len(drawn(profile(NUMBERS, series=7))[0].axes) == 7
    points = profile(LEVELS, series=8)
    axes = drawn(points)[0].axes[0]
    assert len(axes.get_yticklabels()) == 8
    assert values(axes, "x") == points["estimate"].tolist()


def test_a_main_effect_on_a_continuous_target():
    (axes,) = drawn(profile(LEVELS, outcomes=[""], interaction=False))[0].axes
    assert axes.get_ylabel() == "Mean state"
    assert [tick.get_text() for tick in axes.get_xticklabels()] == LEVELS


def test_one_vast_interval_does_not_flatten_the_rest():
    points = profile(LEVELS, outcomes=[""])
    points.loc[0, ["low", "high"]] = -1e7, 1e7
    low, high = drawn(points)[0].axes[0].get_ylim()
    assert -1 < low < points["additive"].min() < points["high"][1:].max() < high < 2


def test_of_many_classes_those_that_interact_most_are_shown():
    figure, caption = drawn(profile(NUMBERS, outcomes="abcde"))
    assert [axes.get_ylabel()[-1] for axes in figure.axes[::2]] == list("bcde")
    assert "4 of 5 classes" in caption


def table(numbers, columns):
    index = pd.MultiIndex.from_tuples([("5",), ("20",)], names=["a"])
    return pd.DataFrame(numbers, index, columns)


def test_a_small_difference_is_paler_than_a_large_one():
    figure, _ = drawn(pd.DataFrame(), table([[52, 48, 0], [48, 0, 52]], ["even", "left", "right"]))
    images = [image for axes in figure.axes for image in axes.images]
    depths = [abs(image.norm(image.get_array()) - 0.5).max() for image in images]
    assert depths[0] < 0.1 < 0.4 < min(depths[1:])


def test_a_heat_map_of_means_keeps_the_order_of_numbers():
    axes = drawn(pd.DataFrame(), table([[10, -3.5], [30, 250]], ["rows", "mean"]))[0].axes[0]
    assert axes.images[0].get_array().tolist() == [[-3.5], [250]]
    assert [tick.get_text() for tick in axes.get_yticklabels()] == ["5", "20"]


def test_plotting_leaves_the_users_settings_alone():
    with matplotlib.rc_context({"text.parse_math": True, "font.size": 20}):
        figure = plot_group(profile(LEVELS), None, "state")
        figure.draw_without_rendering()
        assert matplotlib.rcParams["font.size"] == 20
    assert pyplot.fignum_exists(figure.number)
    pyplot.close(figure)
