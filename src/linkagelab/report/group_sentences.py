"""What an interaction search found, in plain sentences."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from linkagelab import notation
from linkagelab.pipeline.findings import EffectSize, Findings, FoundGroup
from linkagelab.wording import counted


def headline(findings: Findings) -> str:
    if not findings.groups:
        return "Nothing found."
    kinds = {"interaction": findings.interactions, "main effect": findings.main_effects}
    found = " and ".join(counted(len(groups), kind) for kind, groups in kinds.items() if groups)
    return f"Found {found}{'' if findings.interactions else ', and no interaction'}."


def title(attributes: list[str]) -> str:
    return " \N{MULTIPLICATION SIGN} ".join(attributes)


def claim(group: FoundGroup, findings: Findings) -> str:
    """The finding itself, without numbers."""
    if len(group.attributes) == 1:
        return f"Other things equal, {findings.target} varies with {group.attributes[0]}."
    varied = _telling(group, findings)[0].attribute if group.sizes else group.attributes[0]
    others = notation.joined(name for name in group.attributes if name != varied)
    return f"The effect of {varied} on {findings.target} depends on {others}."


def size(group: FoundGroup, findings: Findings) -> str:
    """The clearest contrast: for an interaction, where it is least and where it is greatest."""
    if not group.sizes:
        return ""
    first, *others = _telling(group, findings)
    if findings.continuous:
        measure = f"the difference in mean {findings.target}"
    else:
        measure = f"the odds ratio of {findings.target} = {first.outcome}"
    opening = (
        f"For {first.attribute} {first.contrast}, {measure} is {notation.number(first.estimate)} "
        f"(95% interval {limits(first.low, first.high)})"
    )
    if first.given:
        second = "".join(f", and {estimate(other)} where {other.given}" for other in others)
        return f"{opening} where {first.given}{second}."
    if first.low <= (0 if findings.continuous else 1) <= first.high:
        return f"{opening}, so this one comparison does not capture the effect."
    return f"{opening}."


def located(names: list[str], findings: Findings) -> str:
    """Such as: rs1 (2:1,500), age."""
    return ", ".join(
        f"{name} ({locus.chromosome}:{locus.position:,})"
        if (locus := findings.loci.get(name))
        else name
        for name in names
    )


def loci(group: FoundGroup, findings: Findings) -> str:
    """Where the group's variants lie, and what their values count."""
    return " ".join(
        f"{name} lies on chromosome {locus.chromosome} at {locus.position:,}, and counts copies of "
        f"{locus.allele} (the other allele is {locus.other_allele})."
        for name in group.attributes
        if (locus := findings.loci.get(name))
    )


def share(group: FoundGroup) -> str:
    if group.interaction_effect is None:
        return f"explains {percent(group.effect)} of the variance"
    return (
        f"explains {percent(group.interaction_effect)} of the variance, or "
        f"{percent(group.effect)} with its members' own effects"
    )


def percent(share: float | None) -> str:
    return "" if share is None else "< 0.1%" if share < 0.001 else f"{share:.1%}"


def limits(low: float, high: float) -> str:
    return f"{notation.number(low)} to {notation.number(high)}"


def estimate(effect: EffectSize) -> str:
    return f"{notation.number(effect.estimate)} ({limits(effect.low, effect.high)})"


def _telling(group: FoundGroup, findings: Findings) -> list[EffectSize]:
    """The effect furthest from none or, in an interaction, the two that differ most clearly."""

    def scaled(effect: EffectSize) -> tuple[float, float]:
        numbers = [effect.estimate, effect.low, effect.high]
        if not findings.continuous:
            numbers = [math.log(max(number, 1e-300)) for number in numbers]
        return numbers[0], numbers[2] - numbers[1]

    def distance(effects: tuple[EffectSize, ...]) -> float:
        centres, widths = zip(*map(scaled, effects), strict=True)
        gap = centres[0] - sum(centres[1:])
        clarity = abs(gap) / max(math.hypot(*widths), 1e-12)
        return clarity if math.isfinite(clarity) else 0

    contrasts = defaultdict(list)
    for effect in group.sizes:
        contrasts[effect.outcome, effect.attribute, effect.contrast].append(effect)
    pairs = [pair for effects in contrasts.values() for pair in combinations(effects, 2)]
    choices: Sequence[tuple[EffectSize, ...]] = pairs or [(effect,) for effect in group.sizes]
    return list(max(choices, key=distance))
