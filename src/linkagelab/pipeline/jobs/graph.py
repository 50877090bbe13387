"""The DAG by rule, traced through Snakemake's own rules, for the report to draw."""

from collections import Counter
from collections.abc import Iterable
from typing import Any


def rule_graph(rules: Iterable[Any], last: Any) -> dict[str, Any]:
    """How many jobs of each rule lead to the rule `last`, and which rule feeds which.

    Jobs that share their first wildcard count as one: they are batches of the same runs, and
    batching depends on what was stored before.
    """
    rules = list(rules)
    jobs = {(last.name, None)}
    edges = set()
    pending: list[tuple[Any, dict[str, str]]] = [(last, {})]
    for rule, wildcards in pending:
        for path in rule.expand_input(wildcards)[0]:
            producer = next(other for other in rules if other.is_producer(path))
            edges.add((producer.name, rule.name))
            values = producer.get_wildcards(path)
            job = producer.name, next(iter(values.values()), None)
            if job not in jobs:
                jobs.add(job)
                pending.append((producer, values))
    counts = Counter(name for name, _ in jobs)
    return {
        "jobs": {r.name: counts[r.name] for r in rules if r.name in counts},
        "edges": sorted(edges),
    }
