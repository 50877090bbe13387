import re
from pathlib import Path

import pytest
import yaml
from snakemake.utils import update_config

from linkagelab.pipeline.cache import provenance
from linkagelab.pipeline.config.checks import check_entries
from linkagelab.pipeline.config.loading import load_config
from linkagelab.pipeline.config.mistakes import ConfigError
from linkagelab.pipeline.config.probes import probe_learner, probe_problem
from linkagelab.pipeline.config.schema import LearnerSpec
from linkagelab.pipeline.jobs.plan import Plan
from linkagelab.pipeline.jobs.tasks import learner_settings

ROOT = Path(__file__).parents[2]
BASE = """
problems: {p: {high: multiplexer, blocks: 6}}
learners: {l: {type: xcs}}
experiments: {e: {protocol: learning-curve, problems: [p], learners: [l], steps: 100}}
"""
FOLDS = "experiments: {f: {protocol: cross-validation, problems: p, learners: l}}"


def load(*texts):
    raw = {}
    for text in texts:
        update_config(raw, yaml.safe_load(text))
    return load_config(raw)


@pytest.fixture(autouse=True)
def in_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.mark.parametrize(
    "path",
    ["config/config.yaml", "config/quick.yaml", "config/cluster.yaml", "examples/greenhouse.yaml"],
)
def test_shipped_configs_are_valid(path):
    config = load(Path("config/config.yaml").read_text(), Path(path).read_text())
    assert config.designs
    for name, entry in config.learners.items():
        for _, spec in entry.spec.candidates:
            probe_learner(name, learner_settings(spec))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("lerners: {}", "unknown key 'lerners'; did you mean 'learners'?"),
        ("run: [E]", "run: unknown experiment 'E'; did you mean 'e'?"),
        ("reports_dir: .", "reports_dir: needs a folder of its own"),
        ("run: []", "run: names no experiment"),
        (
            "problems: {p: {codng: loose}}",
            "problems.p: unknown key 'codng'; did you mean 'coding'?",
        ),
        ("problems: {p: {coding: lose}}", "problems.p.coding: unknown value 'lose'; did you mean"),
        ("problems: {p: {low: pairty}}", "problems.p.low: unknown value 'pairty'; did you mean"),
        ("problems: {p: {blocks: 7}}", "problems.p: a multiplexer has 3, 6, 11"),
        ("problems: {p: {noise: []}}", "problems.p: noise: an empty list sweeps nothing"),
        ("problems: {q: {fiel: a.csv}}", "problems.q: unknown key 'fiel'; did you mean 'file'?"),
        ("problems: {q: {file: a.csv}}", "problems.q.target: is required"),
        ("problems: {q: {function: make}}", "problems.q.function: must read module:name"),
        ("problems: {q: parity}", "problems.q: expected keys and values"),
        ("learners: {l: {type: xsc}}", "learners.l.type: unknown learner type 'xsc'; did you mean"),
        ("learners: {m: {tpye: xcs}}", "learners.m: unknown key 'tpye'; did you mean 'type'?"),
        ("experiments: {e: {step: 5}}", "experiments.e: unknown key 'step'; did you mean 'steps'?"),
        ("experiments: {e: {runs: 0}}", "experiments.e.runs: should be greater than 0, not 0"),
        ("experiments: {e: {protocol: learning_curve}}", "did you mean 'learning-curve'?"),
        ("experiments: {e: {learners: [L]}}", "e.learners: unknown learner 'L'; did you mean 'l'?"),
        ("experiments: {../e: {protocol: exhibit}}", "this names files"),
        ("experiments: {table1: {protocol: exhibit}}", "did you mean 'table-1'?"),
        (
            "{problems: {q: {file: examples/greenhous.csv, target: t}},"
            " experiments: {e: {problems: [q]}}}",
            "did you mean 'examples/greenhouse.csv'?",
        ),
        (
            "{problems: {q: {function: 'a:b'}}, learners: {l: {crossover: informed}},"
            " experiments: {e: {problems: [q]}}}",
            "l needs true blocks, which q lacks",
        ),
        ("experiments: {e: {runs: 1000000000}}", "e.runs: should be less than or equal to 10000"),
        ("experiments: {e: {steps: 1e9, test_every: 1}}", "1,000,000,000 tests; the limit is"),
        ("experiments: {e: {runs: 9000, steps: 900, test_every: 1}}", "tests and folds in all"),
        ("experiments: {e: {test_size: 1e9}}", "needs 6,000,000,000 cells of p at once"),
        (
            "learners: {l: {a: &v [1, 2, 3, 4, 5, 6, 7, 8], b: *v, c: *v, d: *v, e: *v, f: *v}}",
            "learners.l: its lists make 262,144 variants",
        ),
        ("experiments: {e: {measures: [system_eror]}}", "did you mean 'system_error'?"),
        ("experiments: {e: {solved_at: 99}}", "solved_at: should be less than or equal to 1"),
        ("problems: {p: {drift_at: [50, 100]}}", "p drifts after 100 steps, but a run ends at 100"),
        ("problems: {q: {maze: maze7}}", "problems.q.maze: unknown value 'maze7'; did you mean"),
        (
            "{problems: {q: {maze: maze6}}, experiments: {e: {problems: [q]}}}",
            "q is a maze, which needs protocol: multi-step",
        ),
        ("learners: {l: {tune: true}}", "l.tune: needs a list of values"),
        ("learners: {l: {tune: logloss}}", "did you mean 'log_loss'?"),
        ("learners: {l: {tune: true, max_bins: [4, 8]}}", "l is tuned, which needs cross-valid"),
        (f"{{{FOLDS}, problems: {{p: {{rewards: layered}}}}}}", "need protocol: learning-curve"),
    ],
)
def test_a_mistake_gets_one_line_with_its_place(change, message):
    with pytest.raises(ConfigError, match=re.escape(message)) as caught:
        load(BASE, change)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        ("{type: xcs, crosover: boa}", "unknown key 'crosover'; did you mean 'crossover'?"),
        ("{type: xcs, crossover: bao}", "unknown value 'bao'; did you mean 'boa'?"),
        ("{type: xcs, mutation_rate: 7}", "mutation_rate"),
        ("{type: sklearn.svm.LinearSVM}", "did you mean 'LinearSV"),
        ("{type: sklearn.svm.SVC, kernl: rbf}", "did you mean 'kernel'?"),
        ("{type: sklearn.svm.SVC, C: -1}", "'C' parameter"),
        ("{type: sklearn.svm.SVR}", "is no scikit-learn classifier"),
        ("{type: sklaern.svm.SVC}", "cannot import sklaern.svm"),
    ],
)
def test_a_learners_own_settings_are_checked(learner, message):
    spec = load(BASE, f"learners: {{m: {learner}}}").learners["m"].spec
    with pytest.raises(ValueError, match=re.escape(message)):
        probe_learner("learners.m", learner_settings(spec))


def test_a_wrong_target_or_argument_is_found_before_any_job():
    origins = "linkagelab.pipeline.origins"
    with pytest.raises(ValueError, match="'outcome'"):
        probe_problem(
            "q", f"{origins}.file", {"file": "examples/greenhouse.csv", "target": "outcom"}
        )
    function = {"function": "sklearn.datasets:make_moons", "arguments": {"nois": 0.1}}
    with pytest.raises(ValueError, match="did you mean 'noise'"):
        probe_problem("q", f"{origins}.function", function)


def test_a_learner_must_suit_the_target_even_once_the_target_is_remembered(tmp_path):
    diabetes = """
    problems: {q: {function: 'sklearn.datasets:load_diabetes', return_X_y: true}}
    learners: {m: {type: sklearn.svm.SVR}}
    experiments: {f: {protocol: cross-validation, problems: q, learners: m}}
    """
    check_entries(load(diabetes), tmp_path / "memory")
    with pytest.raises(ValueError, match="SVC is no scikit-learn regressor, and q has a contin"):
        check_entries(load(diabetes.replace("SVR", "SVC")), tmp_path / "memory")


def test_a_label_is_for_readers_only():
    labelled = load(BASE, "{problems: {p: {label: 6}}, learners: {l: {label: Our XCS}}}")
    (setup,) = labelled.designs
    assert (setup.problems["p"].label, setup.learners["l"].label) == ("6", "Our XCS")
    assert Plan(labelled).runs.keys() == Plan(load(BASE)).runs.keys()


@pytest.mark.parametrize(("jobs", "threads"), [(3, 3), (-1, 1024), (None, 1)])
def test_n_jobs_reserves_its_cores(jobs, threads):
    assert LearnerSpec(type="a.B", parameters={"n_jobs": jobs}).traits.threads == threads


def test_an_entry_as_written_loads_as_itself():
    tuned = (
        "learners: {m: {type: xcs, blockwise: [[covering], [mutation]], blocks: [[0]], tune: auc}}"
    )
    entry = load(BASE, tuned).learners["m"]
    assert len(entry.spec.candidates) == 2
    assert load(BASE, yaml.dump({"learners": {"m": entry.written()}})).learners["m"] == entry


def test_lists_sweep_and_numbers_may_arrive_as_text():
    change = "learners: {l: {mutation_rate: [1e-3, '0.01'], population_size: ['10', 20]}}"
    learners = load(BASE, change).designs[0].learners
    assert len(learners) == 4
    entry = learners["l (mutation_rate=0.001, population_size=10)"]
    assert entry.family == "l"
    assert entry.swept == entry.spec.parameters == {"mutation_rate": 0.001, "population_size": 10}


def test_counts_may_have_an_exponent():
    change = "{learners: {l: {population_size: 2e4}}, experiments: {e: {steps: 1.5e6}}}"
    (design,) = load(BASE, change).designs
    assert design.experiment.steps == 1_500_000
    probe_learner("l", learner_settings(design.learners["l"].spec))


def test_lists_that_are_one_value_do_not_sweep():
    change = """
    problems: {p: {low: parity, block_size: [1, 2, 3, 1, 2, 3]}}
    learners: {l: {blocks: [[0, 1], [2]], blockwise: [covering, mutation], layers: [[4, 4]]}}
    """
    (design,) = load(BASE, change).designs
    assert design.problems["p"].spec.n_bits == 12
    assert design.learners["l"].spec.parameters == {
        "blocks": [[0, 1], [2]],
        "blockwise": ["covering", "mutation"],
        "layers": [4, 4],
    }
    (design,) = load(BASE, "problems: {p: {low: parity, block_size: [2, 3]}}").designs
    assert [entry.spec.n_bits for entry in design.problems.values()] == [12, 18]


def test_the_config_in_a_report_makes_the_same_runs():
    default = Path("config/config.yaml").read_text()
    plan = Plan(load(default, "results_dir: nowhere"))
    stated = provenance.record(plan.config)["config"]
    again = Plan(load(stated, "results_dir: nowhere"))
    assert again.batches == plan.batches
