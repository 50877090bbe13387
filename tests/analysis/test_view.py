import numpy as np
import pandas as pd

from linkagelab.interactions.estimator import LinkageClassifier
from linkagelab.pipeline.findings import CellCounts
from linkagelab.pipeline.protocols.findings import collect_findings
from linkagelab.pipeline.records import Fold, ModelSummary
from linkagelab.report import group_figures
from linkagelab.report.document import Document
from linkagelab.report.group_figures import heat_map
from linkagelab.report.interactions import add_interactions


def test_findings_hold_each_folds_agreement_and_the_true_shares():
    rows = pd.DataFrame(
        np.tile(np.indices((3, 2, 2)).reshape(3, -1).T, (30, 1)), columns=list("abc")
    )
    labels = np.where((rows["a"] == 1) ^ (rows["b"] == 1), "yes", "no")
    rows["a"] = rows["a"].map({0: 5, 1: 20, 2: 100})  # as text, these would sort backwards
    model = LinkageClassifier(random_state=0).fit(rows, labels)
    found = [[(0, 1)], [(0, 1, 2)], [(0,)], []]
    folds = [Fold(1, 1, {}, ModelSummary(groups=groups)) for groups in found]
    findings = collect_findings(model, list(rows), folds)

    (group,) = findings.groups
    assert group.folds == ["same", "larger", "part", "absent"]
    assert [extra.attributes for extra in findings.only_in_folds] == [["a", "b", "c"], ["a"]]
    axes = group_figures.heat_map(group.table, findings.classes)[0].axes[0]
    assert [tick.get_text() for tick in axes.get_yticklabels()] == ["5", "20", "100"]
    assert axes.get_title() == "Class yes"
    assert axes.images[0].get_array().tolist() == [[0, 1], [1, 0], [0, 1]]

    document = Document("Report", export=True)
    add_interactions(document, findings, "mine", 3)
    assert {f"figures/mine-{part}.png" for part in ("graph", "group-1", "stability")} < set(
        document.files
    )
    assert "| 1 of 4 |" in document.markdown()


def test_a_small_difference_is_paler_than_a_large_one():
    table = CellCounts(["a"], [["x", "y"]], [[0], [1]], [[52, 48, 0], [48, 0, 52]])
    figure, _ = heat_map(table, ["even", "left", "right"])
    images = [image for axes in figure.axes for image in axes.images]
    depths = [abs(image.norm(image.get_array()) - 0.5).max() for image in images]
    assert depths[0] < 0.1 < 0.4 < min(depths[1:])
