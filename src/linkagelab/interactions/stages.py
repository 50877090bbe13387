"""The stages before testing: discounting repeated rows, choosing the scale, and proposing terms."""

import math
from collections.abc import Callable

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.additive import empty_model, with_main_effects
from linkagelab.interactions.forward import Selected, Trial, useful_rules, with_products
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.rule_sets import RuleSet, find_rules
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.scan import Mapper
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.terms import Evaluator, rule_term
from linkagelab.stats.continuous import CURVED, Continuous

SMALL_GROUP = 3
CURVED_PER_ROW = 0.06  # nats that another scale must promise, for the search to start again on it


def discounted(sample: Sample, scope: Scope) -> Sample:
    """Rows that chance would not repeat count for what their responses' correlation leaves."""
    clusters = sample.clusters
    if clusters.by_chance or clusters.sizes.max() <= 1:
        return sample
    once = sample.discounted(1.0)
    return once if len(clusters.sizes) == len(sample) else weighed(_additive(once, scope))


def rediscounted(scope: Scope, rules: RuleSet, selected: Selected) -> Selected:
    """Estimate that correlation again, so that an interaction is not taken for repetition."""
    model = selected.model
    if model.evaluator.sample.clusters.sizes.max() <= 1 or rules.exact:
        return selected
    others = [term for term in selected.rules if len(term.group) > SMALL_GROUP]
    chosen = sum(scope.correction(len(term.group)) for term in model.terms if len(term.sizes) > 1)
    chosen += sum(rules.code_length(term.rule) for term in [*model.terms, *others] if term.rule)
    sample = weighed(model.extended(others), 2 * chosen)
    if np.allclose(sample.response.weights, model.response.weights, rtol=0.02):
        return selected
    return selected._replace(model=model.refitted(sample))


def weighed(model: WorkingModel, chosen: float = 0.0) -> Sample:
    """The sample, discounted by the correlation of the model's residuals within clusters.

    Choosing its terms among many has fitted as much noise as `chosen` further functions would.
    """
    sample, errors = (
        model.evaluator.sample,
        model.response.observed() - model.response.mean(model.linear),
    )
    errors = errors[1:] if len(errors) == 2 else errors
    return sample.discounted(sample.clusters.correlation(errors, model.width + chosen))


def on_its_scale(model: WorkingModel) -> WorkingModel:
    """The model of a transformed target, if that fits far better."""
    response = model.response
    if not isinstance(response, Continuous) or not np.ptp(response.values):
        return model
    scale = response.best_scale(model.evaluator.design(model.terms))
    if scale.gain < CURVED + CURVED_PER_ROW * response.effective_rows:
        return model
    return model.refitted(model.evaluator.sample.with_response(response.rescaled(scale)))


def propose_terms(
    sample: Sample,
    scope: Scope,
    rng: np.random.Generator,
    run: Mapper,
    report: Callable[[str], object],
) -> tuple[RuleSet, Selected]:
    """Rules that fit classes exactly come alone. Of a number, they fit what curves leave."""
    offset, selected = np.zeros((1, len(sample))), None
    if not sample.response.discrete:
        report("smooth terms")
        selected = _on_best_scale(sample, scope)
        sample, model = selected.model.evaluator.sample, selected.model
        few = [all(model.evaluator.attribute(j).few_values for j in t.group) for t in model.terms]
        offset = model.effect(
            t for t, discrete in zip(model.terms, few, strict=True) if not discrete
        )
    rules = find_rules(sample, scope, offset, rng, run, report)
    terms = [term for term in map(rule_term, rules.evidence) if scope.searches(term.group)]
    known = [j for group in [*(term.group for term in terms), *scope.suggested] for j in group]
    if selected:
        model = selected.model
        active = tuple(dict.fromkeys([*model.active, *known]))
        selected = selected._replace(
            model=WorkingModel(model.evaluator, active, model.coefficients, model.linear)
        )
    else:
        selected = Selected(empty_model(Evaluator(sample), scope, known, only=rules.exact), {})
    if rules.exact:
        return rules, selected._replace(rules=terms)
    report("smooth terms")
    model = with_main_effects(selected.model, scope)
    model = model.extended(useful_rules(model, rules, [t for t in terms if len(t.group) == 1]))
    small = [term for term in terms if 1 < len(term.group) <= SMALL_GROUP]
    suggested = [*(term.group for term in small), *scope.suggested]
    groups = dict.fromkeys(group for group in suggested if group not in selected.trials)
    if groups or sample.response.discrete or model.terms != selected.model.terms:
        selected = with_products(selected._replace(model=model), scope, groups)
    useful = useful_rules(selected.model, rules, [term for term in terms if len(term.group) > 1])
    model = selected.model.extended(term for term in useful if term in small)
    return rules, selected._replace(model=model, rules=useful)


def _additive(sample: Sample, scope: Scope) -> WorkingModel:
    return with_main_effects(empty_model(Evaluator(sample), scope, ()), scope)


def _on_best_scale(sample: Sample, scope: Scope) -> Selected:
    """Smooth terms for the target or for a transformation of it, whichever has the better BIC."""
    plain = with_products(Selected(_additive(sample, scope), {}), scope)
    if (rescaled := on_its_scale(plain.model)) is plain.model:
        return plain
    other = with_products(
        Selected(_additive(rescaled.evaluator.sample, scope), {}), scope, rounds=1
    )
    model = on_its_scale(other.model)
    if _penalised(model) < _penalised(plain.model):
        return plain
    unscaled: dict[Group, Trial] = {
        group: trial for group, trial in plain.trials.items() if len(group) == 2
    }
    return with_products(other._replace(model=model, unscaled=unscaled), scope)


def _penalised(model: WorkingModel) -> float:
    response = model.response
    assert isinstance(response, Continuous)
    return (
        response.log_likelihood(model.linear) - model.width * math.log(response.effective_rows) / 2
    )
