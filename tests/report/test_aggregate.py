import math

import numpy as np

from linkagelab.pipeline import aggregate
from linkagelab.report.course import Course


def test_an_unsolved_run_counts_as_infinite(made_up):
    outcomes = {"informed": [100_000] * 6 + [9e6] * 4, "uniform": [100_000] * 5 + [9e6] * 5}
    (results,) = made_up(["figure-1"], outcomes)
    series = {series.learner: series for series in results.series}
    assert aggregate.median_steps(series["informed"]) == 100_000
    assert aggregate.median_steps(series["uniform"]) == math.inf
    assert aggregate.solved(series["uniform"]) == 5


def test_a_run_that_stops_early_keeps_its_area(made_up):
    (results,) = made_up(["figure-1"], {"mutation-only": [100_000]})
    course, series = Course.of(results.experiment), results.series[0]
    del series.curves[0].checkpoints[2:]
    stopped, whole, *_ = course.areas(series)
    assert math.isclose(stopped, whole) and math.isclose(whole, (0.725 + 29) / 30)


def test_links_are_scored_against_the_true_blocks(made_up):
    (results,) = made_up(["figure-4"])
    blocks = results.data["parity3-mux6"].true_blocks
    shares = aggregate.link_shares(results.series[0], blocks, 18)
    assert shares.iloc[[0, -1]].to_numpy().tolist() == [[0, 0], [1, 0]]
    matrix = aggregate.link_matrix(results.series[0], 1_500_000, 18)
    assert np.flatnonzero(matrix[6]).tolist() == [0, 12]
