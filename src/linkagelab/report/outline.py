"""The report's parts and sections, and the titles of the default config's experiments."""

from collections.abc import Sequence
from typing import NamedTuple

from linkagelab.pipeline.results import Results


class Part(NamedTuple):
    page: str
    title: str
    contents: str  # for the front page's list of pages
    introduction: str = ""


PARTS = {
    "own": Part("your-experiments", "Your experiments", "their tests, groups and models"),
    "xcs-study": Part(
        "xcs-study",
        "The XCS study (2005)",
        "each figure with its claims, tests and learned links",
        "Butz, Pelikan, Llorà and Goldberg, *Extracted Global Structure Makes Local Building Block "
        "Processing Effective in XCS*, GECCO 2005. XCS evolves rules. Where attributes only matter "
        "in blocks, a crossover that splits the blocks undoes its progress. The study compares "
        "simple crossovers, an *informed* one that is told the blocks, and two that learn them "
        "from the population: ECGA and BOA. In ECGA *n* and BOA *n*/*m*, *n* rules of the action "
        "set give the probabilities (0: the whole population does), and *m* is the number of MCMC "
        "updates (0: direct sampling).",
    ),
    "gesmc-study": Part(
        "gesmc-study",
        "The gESMC study (2007)",
        "each table with its claims, groups and formulas",
        "Orriols-Puig, Sastry, Goldberg and Bernadó-Mansilla, *Substructural Surrogates for "
        "Learning Decomposable Classification Problems: Implementation and First Results*, slides, "
        "2007. gESMC groups the attributes that interact, fits the class number as a sum of one "
        "table for each group, and predicts the nearest class. The slides compare it with C4.5 "
        "and with pairwise linear support vector machines (SMO). In formulas, `~x` is 1 - x.",
    ),
    "extensions": Part(
        "extensions",
        "Beyond the studies",
        "all the results",
        "Nothing in this part is a reproduction. It tries what the studies only propose, and joins "
        "them: *guided* XCS finds blocks in the examples that it has already learned from, and "
        "then covers, crosses and mutates block by block.",
    ),
}


class Topic(NamedTuple):
    """Experiments that share a section and one table."""

    title: str
    introduction: str
    experiments: tuple[str, ...]
    figures_folded: bool = False


TOPICS = (
    Topic(
        "Guided XCS beside informed crossover, ECGA and BOA",
        "The study's problem, with its columns shuffled.",
        ("guided",),
    ),
    Topic(
        "Where guided XCS gains",
        "How soon it finds the blocks, and what each block-wise operator adds. The runs that show "
        "the discovery are short, and not meant to solve the problem.",
        ("guided-ablation", "guided-discovery"),
    ),
    Topic(
        "Growth with the problem",
        "One setting of a parity-multiplexer changes at a time.",
        ("guided-block-size", "guided-block-count", "guided-irrelevant-bits"),
    ),
    Topic(
        "Guided XCS on larger and other problems",
        "Other hierarchies, longer inputs, and plain multiplexers, which have no blocks to find "
        "but their address.",
        (
            "guided-irrelevant",
            "guided-other-problems",
            "guided-4-parity",
            "guided-33-bits",
            "guided-multiplexers",
            "guided-70-bits",
        ),
        figures_folded=True,
    ),
    Topic(
        "The XCS study's two conjectures",
        "The study ends by expecting that ECGA and BOA carry over to real values, and that they "
        "pay where rewards differ between regions of a problem that share one structure. The first "
        "is tried on parity-multiplexers of real numbers, and the second on a maze whose senses "
        "are hidden behind parity blocks. Each counts as supported where both do significantly "
        "better than uniform crossover, and as undecided where no difference is significant.",
        ("conjecture-real", "conjecture-maze"),
    ),
)

TITLES = {
    "table-1": "Table 1: rules on the multiplexer and on hidden parity",
    "table-2": "Table 2: rules on 3-parity/6-multiplexer",
    "table-3": "Table 3: rules encoded for model building",
    "figure-1": "Figure 1: simple and informed crossover",
    "figure-2": "Figure 2: offspring from a model",
    "figure-3": "Figure 3: XCS/ECGA",
    "figure-4": "Figure 4: XCS/BOA",
    "xcs-remarks": "Two remarks in the text: niche mutation and global sampling",
    "xcs-more-runs": "Further runs behind the verdicts on speed",
    "method-diagram": "The method",
    "schema-mapping": "From examples to schemata",
    "problem-diagram": "The problems",
    "blocks-2bit": "Blocks of two bits",
    "blocks-3bit": "Blocks of three bits",
    "c45-repeats": "Further repeats of C4.5 on parity",
    "gesmc-repeats": "Further repeats of gESMC's chance merges",
    "c45-quarter": "Sensitivity check: C4.5 on a quarter of the rows",
    "no-guidance": "Why M1 → M2 → M3 gives no guidance",
    "mux6-groups": "The 6-multiplexer's groups",
    "gesmc-proposals": "The slides' proposals: larger merges, annealing and overlap",
}
SUPPORTING = ("xcs-more-runs", "c45-repeats", "gesmc-repeats")  # more runs for verdicts; no figure
SENSITIVITY = ("c45-quarter",)  # shown beside the judged errors
OFF_THE_FRONT = (*SUPPORTING, "xcs-remarks", "mux6-groups")


def title(results: Results) -> str:
    experiment = results.experiment
    ours = experiment.part != "own" or experiment.protocol == "exhibit"
    return experiment.title or (ours and TITLES.get(results.name)) or results.name


def topic(results: Results) -> Topic | None:
    """An experiment with a title of its own keeps a section of its own."""
    if results.experiment.part != "extensions" or results.experiment.title:
        return None
    return next((topic for topic in TOPICS if results.name in topic.experiments), None)


def batches(problems: Sequence[str], size: int) -> list[Sequence[str]]:
    """The problems that share a figure, so that none outgrows a page."""
    return [problems[start : start + size] for start in range(0, len(problems), size)]


def numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name}--{number}"
