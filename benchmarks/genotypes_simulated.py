"""False findings and power on haplotypes from msprime, with PLINK's two tests as the peers."""

import math
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msprime
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.utils.extmath import randomized_svd

from benchmarks.plink_files import write_bed
from benchmarks.timing import Row
from linkagelab import LinkageClassifier
from linkagelab.interactions.results import PHANTOM
from linkagelab.interactions.scope import ALPHA

STUDIES, STUDIES_A_PANEL = 50, 10
ODDS_RATIO = 3
COMMON = 0.05
# What a pair adds to the log-odds, from each variant's copies of its rarer allele.
MODELS = {
    "product": lambda a, b: 0.5 * a * b,
    "both dominant": lambda a, b: 0.95 * (a > 0) * (b > 0),
    "one heterozygote": lambda a, b: 0.5 * ((a == 1) ^ (b == 1)),
}


def region(seed: int, people: int, length: float, islands: int = 1) -> np.ndarray:
    """People by common variants, as copies of the rarer allele. Islands exchange few migrants."""
    demography = msprime.Demography.island_model([1e4 / islands] * islands, 5e-4)
    trees = msprime.sim_ancestry(
        dict.fromkeys(range(islands), people // islands),
        demography=demography,
        sequence_length=length,
        recombination_rate=1e-8,
        random_seed=seed + 1,
    )
    mutations = msprime.BinaryMutationModel()
    trees = msprime.sim_mutations(trees, 1.25e-8, model=mutations, random_seed=seed + 1)
    columns = []
    for variant in trees.variants(copy=False):
        if COMMON <= (share := variant.genotypes.mean()) <= 1 - COMMON:
            copies = (variant.genotypes[::2] + variant.genotypes[1::2]).astype(np.uint8)
            columns.append(copies if share <= 0.5 else 2 - copies)
    return np.array(columns).T


def cases(rng: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    return (rng.random(len(log_odds)) < expit(log_odds - log_odds.mean())).astype(int)


def untyped(studies: int, markers: int) -> Iterator[LinkageClassifier]:
    """A megabase, whose causal variant is typed neither itself nor at an r² above 0.8."""
    for seed in range(studies):
        rng = np.random.default_rng([markers, seed])
        if not seed % STUDIES_A_PANEL:
            panel = region(seed + markers, 10_000, 1e6)
        causal = panel[:, rng.integers(panel.shape[1])]
        X = panel[:, np.sort(rng.permutation(panel.shape[1])[:markers])]
        X = X[:, pd.DataFrame(X[:2_000]).corrwith(pd.Series(causal[:2_000])) ** 2 <= 0.8]
        yield LinkageClassifier(random_state=0).fit(X, cases(rng, math.log(ODDS_RATIO) * causal))


def structured(studies: int) -> Iterator[LinkageClassifier]:
    """Four islands with different risks, and five principal components as covariates."""
    X = np.hstack([region(seed, 4_000, 1e5, 4)[:, ::5] for seed in range(60)])
    components = randomized_svd((X - X.mean(0)) / X.std(0), 5, random_state=0)[0]
    names = [f"pc{k}" for k in range(5)]
    table = pd.DataFrame(components, columns=names).join(pd.DataFrame(X).add_prefix("s"))
    for seed in range(studies):
        rng = np.random.default_rng(seed)
        y = cases(rng, np.repeat(rng.permutation([-1, 0, 0.5, 1.5]), 1_000))
        yield LinkageClassifier(covariates=names, random_state=0).fit(table, y)


def power(studies: int, model: str) -> np.ndarray:
    """The studies in which a pair, or its neighbours, is named: by us, as a finding and as a
    phantom; by BOOST; and by PLINK's logistic test. Half of the pairs lie within two megabases.
    """
    X = np.hstack([region(seed, 4_000, 2e6)[:, ::10] for seed in range(2)])
    close, found = abs(np.corrcoef(X.T)) > 0.7, np.zeros(4, int)
    for seed in range(studies):
        rng = np.random.default_rng(seed)
        a, b = rng.choice(np.flatnonzero(X.mean(0) > 0.4), 2, replace=False)
        y = cases(rng, MODELS[model](X[:, a], X[:, b]))
        ours = LinkageClassifier(random_state=0).fit(X, y)
        near = ours.candidates()
        named = ours.groups_, near.group[near.reason == PHANTOM]
        for k, pairs in enumerate(
            [*([g for g in gs if len(g) == 2] for gs in named), *_plink(X, y)]
        ):
            found[k] += any(close[a, i] & close[b, j] | close[a, j] & close[b, i] for i, j in pairs)
    return found


def _plink(X: np.ndarray, y: np.ndarray) -> Iterator[list[tuple[int, int]]]:
    """The pairs that pass Bonferroni's correction at our default level."""
    level = ALPHA / math.comb(X.shape[1], 2)
    with tempfile.TemporaryDirectory() as folder:
        stem = str(write_bed(Path(folder) / "study", X, y).with_suffix(""))
        for test in (["--fast-epistasis", "boost"], ["--epistasis"]):
            command = ["plink1.9", "--bfile", stem, "--out", stem, *test, "--epi1", f"{level:.3g}"]
            if test == ["--epistasis"]:  # it is slow, so it sees only what BOOST comes near
                command += ["--extract", f"{stem}.near"]
            else:
                command[-1] = "1e-4"
            subprocess.run([*command, "--threads", "1", "--memory", "500"], capture_output=True)
            hits = pd.read_csv(f"{stem}.epi.cc", sep=r"\s+")
            Path(f"{stem}.near").write_text("\n".join({*hits.SNP1, *hits.SNP2}))
            hits = hits[level > hits.P]
            yield [(int(i[1:]), int(j[1:])) for i, j in zip(hits.SNP1, hits.SNP2, strict=True)]


def _false_findings(case: str, models: Iterator[LinkageClassifier]) -> Row:
    groups = [model.groups_ for model in models]
    false = sum(any(len(group) > 1 for group in found) for found in groups)
    counts = np.bincount([len(found) for found in groups]).tolist()
    note = f"of {len(groups)} studies; those with 0, 1, ... findings: {counts}"
    return Row(case, false, "with a false interaction", note=note)


def run(data: Path | None) -> list[Row]:
    rows = [
        _false_findings(f"an untyped locus among {markers} markers", untyped(STUDIES, markers))
        for markers in (40, 600)
    ]
    rows.append(_false_findings("population structure", structured(STUDIES)))
    for model in MODELS:
        ours, phantoms, boost, logistic = power(STUDIES, model)
        note = (
            f"of {STUDIES}, and {phantoms} as candidates within one locus; --epistasis: {logistic}"
        )
        rows.append(Row(f"planted pair: {model}", ours, "found", "BOOST", boost, note))
    return rows
