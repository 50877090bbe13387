from dataclasses import replace

import numpy as np
import pytest
import yaml

from linkagelab.problems.hierarchical import all_patterns
from linkagelab.studies.evidence import Evidence, NotRun
from linkagelab.studies.formulas import evaluate
from linkagelab.studies.scorecard import Scorecard, judge

NEVER = 9_000_000
CURVES = ["figure-1", "figure-3", "figure-4", "xcs-remarks", "xcs-more-runs"]
FOLDS = ["blocks-2bit", "blocks-3bit"]
PARITY_COUNT = [(1, [(j, bit), (j + 1, 1 - bit)]) for j in (0, 2, 4) for bit in (0, 1)]


def unlinked(curve):
    return replace(curve, checkpoints=[replace(point, links=[]) for point in curve.checkpoints])


def rules(count):
    return lambda curve: replace(curve, measures={"n_compact_rules_": count})


def models(**by_repeat):
    """Each field's values take turns over the repeats of a cross-validation."""

    def change(validation):
        fields = {name: values[validation.run % len(values)] for name, values in by_repeat.items()}
        folds = [replace(fold, model=replace(fold.model, **fields)) for fold in validation.folds]
        return replace(validation, folds=folds, model=replace(folds[0].model))

    return change


# A claim, the learners' steps or errors (which take turns) or a change to their runs, the verdict.
CASES = [
    ("figure-1-informed", {}, "reproduced"),
    ("figure-1-informed", {"informed": [4e5] * 4 + [NEVER]}, "undecided"),
    ("figure-1-informed", {"informed": [4e5, NEVER]}, "differs"),
    ("figure-1-mutation-solves", {}, "reproduced"),
    ("figure-1-mutation-solves", {"mutation-only": [1e6, NEVER]}, "undecided"),
    ("figure-1-mutation-solves", {"mutation-only": [1e6] + [NEVER] * 9}, "differs"),
    ("figure-1-mutation-delayed", {"mutation-only": [1e6]}, "reproduced"),
    ("figure-1-mutation-delayed", {"mutation-only": [9e5, 11e5]}, "undecided"),
    ("figure-1-mutation-delayed", {"mutation-only": [95e4]}, "differs"),
    ("global-sampling", {"boa-0-0": [NEVER]}, "reproduced"),
    ("global-sampling", {"boa-0-0": [NEVER], "informed": [NEVER]}, "undecided"),
    ("figure-1-uniform", {"uniform": [NEVER]}, "reproduced"),
    ("figure-1-uniform", {"uniform": [2e6], "mutation-only": [NEVER]}, "differs"),
    ("figure-3-ecga-10", {"ecga-10": [6e5]}, "reproduced"),
    ("figure-3-ecga-10", {"ecga-10": [5e5, 7e5]}, "undecided"),
    ("figure-3-ecga-10", {"ecga-10": [4e5] * 4 + [NEVER]}, "undecided"),
    ("figure-3-ecga-10", {"ecga-10": [65e4]}, "differs"),
    ("figure-3-ecga-10-against-uniform", {"uniform": [NEVER]}, "reproduced"),
    ("figure-3-ecga-10-against-uniform", {"uniform": [6e5]}, "differs"),
    (  # far faster in the median, but less accurate in the end
        "figure-3-ecga-10-against-uniform",
        {"uniform": [14e5], "ecga-10": [4e5] * 9 + [NEVER]},
        "differs",
    ),
    ("figure-4-boa-0-18", {"boa-0-18": [35e4]}, "reproduced"),
    ("figure-4-boa-0-18", {"boa-0-18": [3e5, 45e4]}, "undecided"),
    ("figure-4-boa-0-18", {}, "differs"),
    ("figure-3-ecga-10-mutation-rate", {"informed-mu0.001": [8e5]}, "reproduced"),
    ("figure-3-ecga-10-mutation-rate", {"ecga-10-mu0.001": [2e5]}, "differs"),
    (
        "figure-3-ecga-10-mutation-rate",
        {"informed-mu0.001": [NEVER], "ecga-10-mu0.001": [NEVER]},
        "undecided",
    ),
    ("generality-ecga-10", {"informed": rules(512), "ecga-10": rules(563)}, "reproduced"),
    ("generality-ecga-10", {"informed": rules(512), "ecga-10": rules(564)}, "differs"),
    ("generality-ecga-10", {"informed": rules(512), "ecga-10": rules(380)}, "differs"),
    ("blocks-ecga-10", {}, "reproduced"),
    ("blocks-ecga-10", {"ecga-10": unlinked}, "differs"),
    ("error-HPosCount-2-svm", {"svm": [22.8]}, "reproduced"),  # 21.89 ± 0.13: one point
    ("error-HPosCount-2-svm", {"svm": [23.0]}, "differs"),
    ("error-HParCount-3-c45", {"c45": [8.1]}, "reproduced"),  # 12.25 ± 6.69: 4.23 points
    ("error-HParCount-3-c45", {"c45": [8.0]}, "differs"),
    ("error-HParCount-3-c45", {"c45": [0.7]}, "differs"),
    ("error-HParCount-3-c45", {"c45": [0, 14]}, "reproduced"),  # our deviation counts too
    ("error-HParCount-3-c45", {"c45": [7] * 10 + [9] * 10}, "undecided"),
    ("nodes-HPosDec-2", {}, "reproduced"),
    ("nodes-HPosDec-2", {"c45": models(nodes=[54])}, "differs"),
    ("nodes-HParDec-2", {"c45": models(nodes=[300, 400])}, "reproduced"),  # 270
    ("nodes-HParDec-2", {"c45": models(nodes=[380, 400])}, "differs"),
    ("attributes-HPosDec-2-c45", {}, "reproduced"),
    ("attributes-HPosDec-2-c45", {"c45": models(attributes_used=[[0]] * 4 + [[6]])}, "differs"),
    ("attributes-HParDec-2-c45", {"c45": models(attributes_used=[[6]])}, "reproduced"),
    ("attributes-HParDec-2-c45", {"c45": models(attributes_used=[[6], [0]])}, "undecided"),
    ("attributes-HParDec-2-c45", {}, "differs"),
    ("groups-HPosDec-2", {}, "reproduced"),
    ("groups-HParDec-2", {}, "differs"),
    ("groups-HPosCount-2", {"gesmc-slides": models(groups=[[(4, 5), (2, 3)]])}, "reproduced"),
    ("formula-HParCount-2", {"gesmc-slides": models(terms=[PARITY_COUNT])}, "reproduced"),
    ("formula-HParCount-2", {"gesmc-slides": models(terms=[PARITY_COUNT[1:]])}, "differs"),
    ("formula-HParDec-2", {}, "differs"),  # a misprint needs our result to match the correction
    ("blocks-HParDec-3", {}, "differs"),
    ("blocks-HParDec-3", {"gesmc-slides": models(groups=[[range(6)]])}, "differs"),
    ("blocks-HParDec-3", {"gesmc-slides": models(groups=[[range(6)], []])}, "undecided"),
]
MISPRINTED = [
    ("table-1-multiplexer-4", {"error": 468.7}),
    ("table-3-encoding-1", {"code": "10 11 01 01 11 10 0"}),
    ("multiplexer-guidance", {"attributes": [0, 1]}),
    ("parity-needle", {"specified": 3}),
    ("schema-mapping-010", {"vector": "0 1 0 0 0 1"}),
    ("no-guidance-HParDec-3", {"problem": "HPosDec-3"}),
    ("machines-HPosDec-2", {"count": 350}),
    ("input-length", {"bits": 16}),
]


def changed(series, change):
    curves, validations = map(change, series.curves), map(change, series.validations)
    return replace(series, curves=list(curves), validations=list(validations))


@pytest.fixture(scope="module")
def everything(all_made_up, published):
    return Scorecard(published, all_made_up)


@pytest.fixture(scope="module")
def content(published):
    return yaml.safe_load(published.read_bytes())


@pytest.fixture
def judged(made_up, content, everything):
    """One claim's verdict, or None. That is quicker than a whole scorecard."""

    def judged(name, outcomes):
        claim = next(claim for claim in everything.judged if claim.id == name)
        numbers = {key: value for key, value in outcomes.items() if not callable(value)}
        experiments = made_up(CURVES if claim.study == "xcs-study" else FOLDS, numbers)
        for results in experiments:
            results.series[:] = [
                changed(s, outcomes[s.learner]) if callable(outcomes.get(s.learner)) else s
                for s in results.series
            ]
        try:
            return judge(claim, Evidence(content, experiments))
        except NotRun:
            return None

    return judged


def test_the_default_config_judges_every_claim_once(everything, all_made_up):
    assert [claim.id for claim in everything.unjudged] == []
    assert everything.table()["id"].is_unique
    assert {claim.experiment for claim in everything.judged} <= {r.name for r in all_made_up}
    assert not everything.table()["interval"].str.contains("inf|nan").any()


def test_the_exact_claims_hold_but_for_eight_misprints(everything):
    found = {claim.id: claim.verdict for claim in everything.judged if claim.kind == "exact"}
    assert len(found) == 28 + 2 + 12 + 20 + 3 + 2 + 4 + 1
    assert {key: verdict for key, verdict in found.items() if verdict != "reproduced"} == {
        "table-1-multiplexer-3": "misprint",
        "table-3-6": "misprint",
        "table-3-encoding-3": "misprint",
        "table-3-encoding-4": "misprint",
        "table-3-encoding-6": "misprint",
        "machines-HParDec-2": "misprint",
        "machines-HParCount-2": "misprint",
        "input-length": "misprint",
    }


def test_only_one_printed_formula_is_right_until_corrected(everything):
    right_as_printed = []
    for claim in (claim for claim in everything.judged if claim.rule_name == "formula"):
        rows = np.pad(all_patterns(6), [(0, 0), (0, 9)])
        labels = everything.evidence.problem(claim.arguments["problem"]).label(rows)
        printed, mended = claim.arguments["printed"], (claim.arguments | claim.corrected)["printed"]
        assert np.array_equal(np.rint(evaluate(mended, rows.astype(float))), labels)
        if np.array_equal(np.rint(evaluate(printed, rows.astype(float))), labels):
            right_as_printed.append(claim.id)
    assert right_as_printed == ["formula-HParCount-2"]


@pytest.mark.parametrize(("claim", "outcomes", "verdict"), CASES)
def test_runs_are_judged_by_the_fixed_rules(judged, claim, outcomes, verdict):
    assert judged(claim, outcomes).verdict == verdict


@pytest.mark.parametrize(("name", "change"), MISPRINTED)
def test_an_exact_rule_rejects_a_wrong_value(everything, name, change):
    claim = next(claim for claim in everything.judged if claim.id == name)
    assert claim.check(everything.evidence, **claim.arguments | claim.corrected).holds
    assert not claim.check(everything.evidence, **claim.arguments | change).holds


def test_each_rule_is_seen_to_fail(everything):
    failing = {name for name, _, verdict in CASES if verdict == "differs"} | dict(MISPRINTED).keys()
    tested = {claim.check for claim in everything.judged if claim.id in failing}
    assert tested == {claim.check for claim in everything.judged}


def test_a_special_setting_is_named_whatever_the_verdict(judged):
    claim = judged("error-HParDec-3-gesmc", {"gesmc-slides": [0, 48]})
    assert claim.verdict == "reproduced"
    assert "Only with the slides' search" in claim.note


@pytest.mark.parametrize(
    ("claim", "section", "name", "change", "counts"),
    [
        ("figure-1-informed", "experiments", "xcs-more-runs", {"runs": 19}, False),
        ("figure-1-informed", "experiments", "xcs-more-runs", {"first_run": 0}, False),
        ("figure-1-uniform", "experiments", "xcs-more-runs", {"runs": 1}, True),
        ("figure-1-informed", "experiments", "xcs-more-runs", {"steps": 900_000}, False),
        ("figure-1-informed", "problems", "parity3-mux6", {"coding": "tight"}, False),
        ("figure-1-informed", "learners", "informed", {"population_size": 5000}, False),
        ("figure-1-informed", "learners", "informed", {"verbose": False}, True),
        ("error-HPosDec-2-c45", "experiments", "blocks-2bit", {"runs": 4}, False),
        ("error-HPosDec-2-c45", "experiments", "blocks-2bit", {"rows": 8192}, False),
        ("error-HPosDec-2-gesmc", "learners", "gesmc-slides", {"search": "t-test"}, False),
    ],
)
def test_only_the_studys_set_up_gets_a_verdict(
    judged, default_config, claim, section, name, change, counts
):
    default_config[section][name] = default_config[section][name] | change
    assert (judged(claim, {}) is not None) == counts
