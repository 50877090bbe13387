import numpy as np
import pytest

from linkagelab.problems.hierarchical import all_patterns
from linkagelab.studies.formulas import evaluate
from linkagelab.studies.scorecard import Scorecard

NEVER = 9_000_000


@pytest.fixture
def verdicts(made_up, published):
    def judge(run, outcomes=None):
        judged = Scorecard(published, made_up(run, outcomes)).judged
        return {claim.id: claim.verdict for claim in judged}

    return judge


def test_the_default_config_judges_every_claim_once(made_up, published):
    experiments = made_up()
    scorecard = Scorecard(published, experiments)
    assert [claim.id for claim in scorecard.unjudged] == []
    assert scorecard.table()["id"].is_unique
    assert {claim.experiment for claim in scorecard.judged} <= {r.name for r in experiments}


def test_the_exact_claims_hold_but_for_five_misprints(verdicts):
    found = verdicts(["table-1", "table-2", "table-3", "schema-mapping", "no-guidance"])
    assert len(found) == 28 + 2 + 12 + 20 + 3 + 2
    assert {key: verdict for key, verdict in found.items() if verdict != "reproduced"} == {
        "table-1-multiplexer-3": "misprint",
        "table-3-6": "misprint",
        "table-3-encoding-3": "misprint",
        "table-3-encoding-4": "misprint",
        "table-3-encoding-6": "misprint",
    }


def test_only_one_printed_formula_is_right_until_corrected(made_up, published):
    scorecard = Scorecard(published, made_up(["blocks-2bit"]))
    evidence = scorecard.evidence
    right_as_printed = []
    for claim in (claim for claim in scorecard.judged if claim.rule == "slides.formula"):
        rows = np.pad(all_patterns(6), [(0, 0), (0, 9)])
        labels = evidence.problem(claim.arguments["problem"]).label(rows)
        printed, mended = claim.arguments["printed"], (claim.arguments | claim.corrected)["printed"]
        assert np.array_equal(np.rint(evaluate(mended, rows.astype(float))), labels)
        if np.array_equal(np.rint(evaluate(printed, rows.astype(float))), labels):
            right_as_printed.append(claim.id)
        assert claim.verdict == "differs"  # from the made-up formula, corrected or not
    assert right_as_printed == ["formula-HParCount-2"]


@pytest.mark.parametrize(
    ("claim", "outcomes", "verdict"),
    [
        ("figure-3-ecga-10", {"ecga-10": [600_000] * 8 + [NEVER] * 2}, "reproduced"),
        ("figure-3-ecga-10", {"ecga-10": [400_000] * 7 + [NEVER] * 3}, "differs"),
        ("figure-3-ecga-10", {"ecga-10": [650_000] * 10}, "differs"),
        ("figure-1-mutation-delayed", {"mutation-only": [1_000_000] * 10}, "reproduced"),
        ("figure-1-mutation-delayed", {"mutation-only": [950_000] * 10}, "differs"),
        ("figure-1-uniform", {"uniform": [NEVER] * 10}, "reproduced"),
        ("figure-1-uniform", {"uniform": [2e6] * 10, "mutation-only": [NEVER] * 10}, "differs"),
        ("figure-4-boa-0-18", {"boa-0-18": [350_000] * 10}, "reproduced"),
        ("figure-4-boa-0-18", {}, "differs"),
        ("figure-3-ecga-10-mutation-rate", {"informed-mu0.001": [NEVER] * 10}, "reproduced"),
        (
            "figure-3-ecga-10-mutation-rate",
            {"informed-mu0.001": [NEVER] * 10, "ecga-10-mu0.001": [NEVER] * 10},
            "differs",
        ),
    ],
)
def test_words_are_judged_by_the_fixed_rules(verdicts, claim, outcomes, verdict):
    assert verdicts(["figure-1", "figure-3", "figure-4"], outcomes)[claim] == verdict


@pytest.mark.parametrize(
    ("learner", "problem", "error", "verdict"),
    [
        ("svm", "HPosCount-2", 22.8, "reproduced"),  # printed 21.89 ± 0.13: one point
        ("svm", "HPosCount-2", 23.0, "differs"),
        ("c45", "HParDec-2", 9.0, "reproduced"),  # printed 3.32 ± 2.90: two deviations
        ("c45", "HParDec-2", 9.2, "differs"),
    ],
)
def test_an_error_has_the_wider_of_two_tolerances(verdicts, learner, problem, error, verdict):
    found = verdicts(["blocks-2bit"], {learner: [error] * 10})
    assert found[f"error-{problem}-{learner}"] == verdict


def test_a_misprint_needs_our_result_to_match_the_correction(verdicts):
    found = verdicts(["blocks-2bit"])  # every made-up model has six machines
    assert found["machines-HParCount-2"] == "misprint"
    assert found["machines-HPosDec-2"] == "differs"


@pytest.mark.parametrize(
    ("section", "name", "change"),
    [
        ("experiments", "figure-1", {"runs": 9}),
        ("experiments", "figure-1", {"steps": 900_000}),
        ("problems", "parity3-mux6", {"coding": "tight"}),
        ("learners", "informed", {"population_size": 5000}),
    ],
)
def test_another_set_up_gets_no_verdict(verdicts, default_config, section, name, change):
    assert "figure-1-informed" in verdicts(["figure-1"])
    default_config[section][name] = default_config[section][name] | change
    assert "figure-1-informed" not in verdicts(["figure-1"])
