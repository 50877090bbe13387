import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from linkagelab import LinkageClassifier
from linkagelab.pipeline.findings import EffectSize, Findings, FoundGroup
from linkagelab.pipeline.protocols.findings import collect_findings
from linkagelab.pipeline.records import Fold, ModelSummary
from linkagelab.report import group_sentences
from linkagelab.report.document import Document
from linkagelab.report.interactions import add_interactions


@pytest.fixture(scope="module")
def model_and_findings():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.choice([5, 20, 100], 600), "b": rng.integers(2, size=600)})
    rows["c"] = rng.normal(size=600)
    chance = np.where((rows["a"] == 20) ^ (rows["b"] == 1), 0.9, 0.1)
    labels = pd.Series(np.where(rng.random(600) < chance, "yes", "no"), name="ill")
    model = LinkageClassifier(random_state=0).fit(rows, labels)
    found = [[(0, 1)], [(0, 1, 2)], [(0,)], []]
    folds = [Fold(1, 1, {}, ModelSummary(groups=groups)) for groups in found]
    return model, collect_findings(model, list(rows), folds)


def test_findings_hold_each_folds_agreement_and_survive_storage(model_and_findings):
    _, findings = model_and_findings
    (group,) = findings.groups
    assert group.folds == ["same", "larger", "part", "absent"]
    assert [extra.attributes for extra in findings.only_in_folds] == [["a", "b", "c"], ["a"]]
    stored = json.dumps(asdict(findings), allow_nan=False)
    assert TypeAdapter(Findings).validate_json(stored) == findings


def test_the_page_shows_the_figure_that_plot_gives(model_and_findings, monkeypatch):
    from matplotlib import pyplot

    def contents(figure):
        return [
            (axes.get_ylabel(), [line.get_xydata().tolist() for line in axes.lines])
            for axes in figure.axes
        ]

    model, findings = model_and_findings
    document, figures = Document("Report"), {}
    monkeypatch.setattr(document, "figure", lambda name, figure, _: figures.update({name: figure}))
    add_interactions(document, findings, "mine", 3)
    plotted = model.plot(("a", "b"))
    pyplot.close(plotted)
    assert contents(figures["mine-group-1"]) == contents(plotted)
    assert [tick.get_text() for tick in plotted.axes[0].get_xticklabels()] == ["5", "20", "100"]
    for words in ("The effect of b on ill depends on a.", "| 1 of 4 |", "optimistic"):
        assert words in document.markdown()


def sentence(attributes, effects, continuous):
    sizes = [
        EffectSize("yes", "arm", contrast, given, None, *numbers, None, None, None)
        for contrast, given, *numbers in effects
    ]
    group = FoundGroup(attributes, 0.1, None, 0.0, None, True, [], [], sizes, None)
    findings = Findings("cure", False, "", [group], [], [], 0, [])
    return group_sentences.size(group, replace(findings, continuous=continuous))


def test_the_sentence_picks_the_clearest_difference_not_the_wildest():
    effects = [
        ("b vs a", "site = x", 1.0, 0.8, 1.25),
        ("b vs a", "site = y", 4.0, 3.2, 5.0),
        ("b vs a", "site = tiny", 900.0, 0.0, 1e300),
        ("c vs a", "site = x", 8.0, 6.4, 10.0),
        ("c vs a", "site = y", 8.0, 6.4, 10.0),
    ]
    assert sentence(["arm", "site"], effects, False) == (
        "For arm b vs a, the odds ratio of cure = yes is 1.00 (95% interval 0.800 to 1.25) "
        "where site = x, and 4.00 (3.20 to 5.00) where site = y."
    )


@pytest.mark.parametrize(("low", "warned"), [(-1.0, True), (0.25, False)])
def test_the_sentence_says_when_its_comparison_misses_a_curve(low, warned):
    words = sentence(["arm"], [("9 vs 3", "", 0.5, low, 2.0)], True)
    assert "difference in mean cure is 0.500" in words
    assert ("does not capture" in words) == warned
