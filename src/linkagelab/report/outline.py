"""The report's parts, its experiments' titles, and which problems share a figure."""

from collections.abc import Iterator
from dataclasses import replace

from linkagelab.pipeline.results import Results

PARTS = {
    "own": ("Your experiments", ""),
    "xcs-study": (
        "The XCS study (2005)",
        "Butz, Pelikan, Llorà and Goldberg, *Extracted Global Structure Makes Local Building Block "
        "Processing Effective in XCS*, GECCO 2005. XCS evolves rules. Where attributes only matter "
        "in blocks, a crossover that splits the blocks undoes its progress. The study compares "
        "simple crossovers, an *informed* one that is told the blocks, and two that learn them "
        "from the population: ECGA and BOA. Its figures are rebuilt from their captions and the "
        "text, so we judge its statements rather than its curves. In `ecga-n` and `boa-n-m`, n "
        "rules of the action set give the probabilities (0: the whole population does), and m is "
        "the number of MCMC updates (0: direct sampling).",
    ),
    "gesmc-study": (
        "The gESMC study (2007)",
        "Orriols-Puig, Sastry, Goldberg and Bernadó-Mansilla, *Substructural Surrogates for "
        "Learning Decomposable Classification Problems: Implementation and First Results*, slides, "
        "2007. gESMC groups the attributes that interact, fits the class number as a sum of one "
        "table for each group, and predicts the nearest class. The slides compare it with C4.5 "
        "(`c45`) and with pairwise linear support vector machines (`svm`, their SMO). In formulas, "
        "`~x` is 1 - x.",
    ),
    "extensions": (
        "Beyond the studies",
        "Nothing in this part is a reproduction. It tries what the slides only propose, and joins "
        "the two studies: *guided* XCS finds blocks in the examples that it has already learned "
        "from, and then covers, crosses and mutates block by block.",
    ),
}

TITLES = {
    "table-1": "Table 1: rules on the multiplexer and on hidden parity",
    "table-2": "Table 2: rules on 3-parity/6-multiplexer",
    "table-3": "Table 3: rules encoded for model building",
    "figure-1": "Figure 1: simple and informed crossover",
    "figure-2": "Figure 2: offspring from a model",
    "figure-3": "Figure 3: XCS/ECGA",
    "figure-4": "Figure 4: XCS/BOA",
    "xcs-remarks": "Two remarks in the text: niche mutation and global sampling",
    "method-diagram": "The method",
    "schema-mapping": "From examples to schemata",
    "problem-diagram": "The problems",
    "blocks-2bit": "Blocks of two bits",
    "blocks-3bit": "Blocks of three bits",
    "no-guidance": "Why M1 → M2 → M3 gives no guidance",
    "mux6-groups": "The 6-multiplexer's groups",
    "gesmc-proposals": "The slides' proposals: larger merges, annealing and overlap",
    "guided": "Guided XCS beside informed crossover, ECGA and BOA",
    "guided-discovery": "When guided XCS finds the blocks",
    "guided-4-parity": "Guided XCS on blocks of four bits",
    "guided-70-bits": "Guided XCS on the 70-multiplexer",
    "guided-33-bits": "Guided XCS on 3-parity/11-multiplexer",
    "guided-ablation": "Ablation: block-wise operators and the cost of discovery",
    "guided-irrelevant": "Guided XCS among irrelevant bits",
    "guided-block-size": "Growth with block size",
    "guided-block-count": "Growth with block count",
    "guided-irrelevant-bits": "Growth with irrelevant bits",
    "guided-other-problems": "Guided XCS on other hierarchies",
    "guided-multiplexers": "Guided XCS on plain multiplexers",
}


def title(results: Results) -> str:
    experiment = results.experiment
    ours = experiment.part != "own" or experiment.protocol == "exhibit"
    return experiment.title or (ours and TITLES.get(results.name)) or results.name


def figures(results: Results, n_problems: int) -> Iterator[tuple[str, Results]]:
    """Each figure's name and its share of the results, so that none outgrows a page."""
    problems = list(results.problems)
    for number, start in enumerate(range(0, len(problems), n_problems), 1):
        shown = problems[start : start + n_problems]
        series = [series for series in results.series if series.problem in shown]
        yield results.name + (f"--{number}" if start else ""), replace(results, series=series)
