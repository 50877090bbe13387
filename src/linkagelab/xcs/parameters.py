"""The parameters that all XCS estimators share, and the defaults that follow the table."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Interval, MinLen
from pydantic import AfterValidator
from pydantic_core import PydanticCustomError

from linkagelab.data.columns import Column
from linkagelab.kernels.random import geometric_scale
from linkagelab.xcs.custom import address_of
from linkagelab.xcs.settings import Settings

CROSSOVERS = ("none", "uniform", "one-point", "two-point", "informed", "ecga", "boa", "guided")
BUILT_IN = {
    "crossover": CROSSOVERS,
    "mutation": ("free", "niche"),
    "selection": ("tournament", "roulette"),
}


def _operator(role: str) -> AfterValidator:
    def check(value: Any) -> Any:
        if callable(value) or (isinstance(value, str) and ":" in value):
            try:
                address_of(role, value)
            except ValueError as error:
                raise PydanticCustomError("operator", "{why}", {"why": str(error)}) from None
        elif value not in BUILT_IN[role]:
            names = ", ".join(map(repr, BUILT_IN[role]))
            message = f"Input should be {names}, a function or 'module:function'"
            raise PydanticCustomError("operator", "{why}", {"why": message})
        return value

    return AfterValidator(check)


Crossover = Annotated[Any, _operator("crossover")]
Mutation = Annotated[Any, _operator("mutation")]
Selection = Annotated[Any, _operator("selection")]
Size = Annotated[int, Interval(ge=1, le=10_000_000)]
Threshold = Annotated[float, Interval(gt=0, le=1000)]
Mixing = Literal["fitness", "inverse-variance"]
Operator = Literal["covering", "crossover", "mutation"]
Probability = Annotated[float, Interval(ge=0, le=1)]
Share = Annotated[float, Interval(gt=0, le=1)]
Count = Annotated[int, Ge(0)]
Positive = Annotated[int, Ge(1)]


@dataclass(eq=False, repr=False)
class XCSParameters:
    population_size: Size = 20_000
    _: KW_ONLY
    dont_care_rate: Probability | None = None
    mutation_rate: Probability | None = None
    mutation: Mutation = "free"
    crossover: Crossover = "guided"
    selection: Selection = "tournament"
    blocks: Sequence[Annotated[Sequence[Count], MinLen(1)]] | None = None
    blockwise: Sequence[Operator] = ("covering", "crossover", "mutation")
    local_sample: Annotated[int, Interval(ge=0, le=10_000)] = 10
    mcmc_steps: Annotated[int, Interval(ge=0, le=100_000)] = 0
    model_interval: Positive = 10_000
    model_experience: Count = 20
    model_error: Annotated[float, Ge(0)] = 400.0
    crossover_rate: Probability = 1.0
    tournament_share: Share = 0.4
    ga_threshold: Annotated[float, Ge(0)] | None = None
    learning_rate: Share = 0.2
    gradient: bool = False
    mixing: Mixing = "fitness"
    accuracy_falloff: Share = 1.0
    accuracy_power: Annotated[int, Interval(ge=0, le=100)] = 5
    error_threshold: Threshold = 10.0
    deletion_threshold: Count = 20
    deletion_fraction: Probability = 0.1
    subsumption_threshold: Count = 20
    action_set_subsumption: bool = False
    max_bins: Annotated[int, Interval(ge=2, le=1024)] = 32
    verbose: bool = False
    random_state: Any = None


def variation_rates(
    parameters: XCSParameters, columns: Sequence[Column], n_actions: int, multi_step: bool
) -> tuple[float, float]:
    """How often covering specifies an attribute, and how often mutation changes one.

    By default, a full population of covering rules has 64 in an action set; an interval halves
    a rule's inputs about 0.6 times. An offspring has 0.6 mutations. Their noise hides structure
    from a model and upsets a long chain of payoffs, so there the rate is the field's usual 0.01,
    as far as that gives 0.18 to 0.6 mutations.
    """
    room = max(math.log2(parameters.population_size / n_actions / 64), 1)
    halvings = sum(0.6 if c.numeric else math.log2(max(c.size, 2)) for c in columns)
    specify_rate = min(room / halvings, 0.7)
    if multi_step and halvings <= math.log2(parameters.population_size / n_actions):
        specify_rate = 1.0  # a rule for each state and action fits; general ones come by evolution
    mutations = 0.6
    if multi_step or parameters.crossover in ("ecga", "boa"):
        mutations = min(max(0.01 * len(columns), 0.18), mutations)
    mutation_rate = min(mutations / len(columns), 0.1)
    return (
        specify_rate if parameters.dont_care_rate is None else 1.0 - parameters.dont_care_rate,
        mutation_rate if parameters.mutation_rate is None else parameters.mutation_rate,
    )


def default_steps(n_rows: int, n_actions: int) -> int:
    """100 for each row and action, within bounds; but at least 2 for each."""
    trials = n_rows * n_actions
    return max(10_000, min(100 * trials, 500_000), 2 * trials)


def custom_functions(parameters: XCSParameters) -> dict[str, Any]:
    """The user's own operators, by role."""
    chosen = {role: getattr(parameters, role) for role in BUILT_IN}
    return {role: value for role, value in chosen.items() if value not in BUILT_IN[role]}


def kernel_settings(parameters: XCSParameters, n_actions: int, multi_step: bool) -> Settings:
    ga_threshold = parameters.ga_threshold
    if ga_threshold is None:  # payoffs that rest on other rules take longer to judge
        ga_threshold = 25 * n_actions if multi_step else 25
    return Settings(
        population_size=int(parameters.population_size),
        learning_rate=np.float32(parameters.learning_rate),
        accuracy_falloff=np.float32(parameters.accuracy_falloff),
        error_threshold=np.float32(parameters.error_threshold),
        accuracy_power=int(parameters.accuracy_power),
        ga_threshold=float(ga_threshold),
        crossover_rate=float(parameters.crossover_rate),
        deletion_threshold=int(parameters.deletion_threshold),
        deletion_fraction=np.float32(parameters.deletion_fraction),
        subsumption_threshold=int(parameters.subsumption_threshold),
        rank_scale=geometric_scale(parameters.tournament_share),
        free_mutation=parameters.mutation == "free",
        mcmc_steps=int(parameters.mcmc_steps),
        roulette=parameters.selection == "roulette",
        action_set_subsumption=bool(parameters.action_set_subsumption),
        gradient=bool(parameters.gradient),
        inverse_variance=parameters.mixing == "inverse-variance",
    )
