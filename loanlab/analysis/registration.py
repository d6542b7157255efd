"""`analyze --plan`: test the registered hypotheses, and list each departure from the plan."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from loanlab.analysis.exclusions import TEST_DATA
from loanlab.analysis.exports import config_of
from loanlab.analysis.plan import Plan, plan_for, read_plan
from loanlab.analysis.pools import SessionPool
from loanlab.analysis.results import AnyPool, Findings, Options
from loanlab.analysis.sentences import listed
from loanlab.core.columns import Column, by_name, one_of
from loanlab.core.design import Design
from loanlab.core.errors import ConfigError, LoanlabError
from loanlab.core.hypotheses import read_hypotheses
from loanlab.reporting.report import Block, Note, Section, Table

_KINDS = ("rule", "measure", "hypothesis", "test", "exclusion", "bound", "sample")
GLOSSARY = by_name(
    Column("kind", str, "What departs from the plan.", one_of(*_KINDS)),
    Column("item", str, "The key, measure, hypothesis, exclusion or outcome."),
    Column("planned", str, "What the plan has."),
    Column("actual", str, "What the study or this analysis has."),
)
_NAME = "session.config.name"
_ABSENT = "none"
Departure = tuple[str, str, str, str]


def with_planned_bounds(options: Options) -> Options:
    """A bound on the command line still wins, and is a departure."""
    if options.plan is None:
        return options
    return replace(options, bounds=read_plan(options.plan)[0].bounds | dict(options.bounds))


def registered(pools: Sequence[AnyPool], export: pd.DataFrame, options: Options) -> list[AnyPool]:
    """The pools, with the plan's hypotheses in place of their own in those that it is about.

    Those hold a session of its config. If that was renamed, they are all but the pilots.
    """
    if options.plan is None:
        return list(pools)
    plan, _ = read_plan(options.plan)
    main = [at for at in pools if at.design.experiment.name == plan.experiment and not at.pilot]
    named = [pool for pool in main if export.loc[pool.members, _NAME].eq(plan.config).any()]
    covered = {pool.name for pool in named or main}
    return [_registered(pool, plan) if pool.name in covered else pool for pool in pools]


def _registered(pool: AnyPool, plan: Plan) -> AnyPool:
    claims = plan.hypotheses
    untestable = {name: claim for name, claim in claims.items() if _obstacle(pool, name, claim)}
    design = _with_hypotheses(
        pool.design, {at: claims[at] for at in claims if at not in untestable}
    )
    return replace(pool, design=design, is_registered=True, untestable=untestable)


def _with_hypotheses(design: Design, hypotheses: Mapping[str, Any]) -> Design:
    return Design(design.experiment, {**design.config, "hypotheses": json.dumps(hypotheses)})


def _obstacle(pool: SessionPool, name: str, claim: Mapping[str, Any]) -> str | None:
    try:
        read_hypotheses(_with_hypotheses(pool.design, {name: claim}))
    except ConfigError as problem:
        return str(problem).removeprefix(f"in hypotheses, {name}: ")
    return None


def plan_findings(findings: Sequence[Findings], export: pd.DataFrame, options: Options) -> Findings:
    """departures.csv, and the report's section about it."""
    assert options.plan
    plan, digest = read_plan(options.plan)
    rows, names, size = [], [], 0
    for found in findings:
        for pool in (pool for pool in found.pools if pool.is_registered):
            people = found.tables["participants"].loc[pool.members]
            analyzed = export.loc[people.index[people["included"]]]
            departures = _departures(plan, pool, export.loc[pool.members], analyzed, options)
            rows += [(pool.name, *each) for each in dict.fromkeys(departures)]
            names.append(pool.name)
            size += len(analyzed)
    if not names:
        raise LoanlabError(
            f"{options.plan} is for the {plan.experiment} study {plan.config}, "
            "but the export has none of that experiment, or only a pilot"
        )
    if (wanted := plan.sample.usable_people) not in (None, size):
        rows.append((", ".join(names), "sample", "usable_people", str(wanted), str(size)))
    table = pd.DataFrame(rows, columns=["study", *GLOSSARY])
    tested = "hypotheses" if plan.hypotheses else f"tests ({', '.join(plan.tests)})"
    scope = (
        f"{options.plan.name} has the SHA-256 {digest}: compare it with your registration. It was "
        f"made for {plan.config} with loanlab {plan.loanlab}, and is applied to {listed(names)}. "
        f"Its {tested} are registered. Every other result is exploratory."
    )
    count = f"Departures from the plan: {len(table) or 'none'}."
    blocks: list[Block] = [scope, count]
    if rows:
        shown = table.rename(columns=str.capitalize)
        blocks = [scope, Note(count), Table(shown, "Departures from the plan")]
    section = Section("The registered plan", blocks)
    message = f"{count} See departures.csv." if rows else count
    if not export[_NAME].eq(plan.config).any():
        message += f" The plan was made for {plan.config}, but no session has that config."
    return Findings({"departures": table}, [], GLOSSARY, [section], [message])


def _departures(
    plan: Plan, pool: SessionPool, assigned: pd.DataFrame, analyzed: pd.DataFrame, options: Options
) -> Iterator[Departure]:
    """Each session is compared, since pooled sessions can differ in some keys."""
    experiment, tests = pool.design.experiment, plan_for(pool.design).tests
    for _, row in assigned.drop_duplicates("session.code").iterrows():
        design = Design(experiment, experiment.defaults() | config_of(row))
        actual = plan_for(design, 0, options.bounds, options.bands)
        yield from _changes(plan, actual.model_copy(update={"tests": tests}))
        for name, claim in actual.hypotheses.items():
            if (planned := plan.hypotheses.get(name)) != claim:
                declared = f"the session declares {_claim(claim)}, which is not a registered test"
                yield "hypothesis", name, _claim(planned) if planned else _ABSENT, declared
    for name, claim in pool.untestable.items():
        yield "hypothesis", name, _claim(claim), f"not tested: {_obstacle(pool, name, claim)}"
    for reason in options.reasons:
        yield "exclusion", reason.name, _ABSENT, reason.label
    if TEST_DATA.applies(analyzed).nunique() > 1:
        yield "exclusion", TEST_DATA.name, TEST_DATA.label, "analyzed together with people"


def _changes(plan: Plan, actual: Plan) -> Iterator[Departure]:
    tested = [name for name in plan.tests if name in actual.tests]
    before, after = (_by_kind(each, tested) for each in (plan, actual))
    for kind, planned in before.items():
        for name in planned | after[kind]:
            yield from _change(kind, name, planned.get(name), after[kind].get(name))


def _by_kind(plan: Plan, tested: Sequence[str]) -> dict[str, dict[str, Any]]:
    return {
        "rule": plan.rules | plan.factors,
        "measure": plan.measures,
        "test": {name: plan.tests[name] for name in tested},
        "exclusion": plan.exclusions,
        "bound": {**plan.bounds, "bands": plan.bands},
    }


def _change(kind: str, name: str, planned: Any, actual: Any) -> Iterator[Departure]:
    """Of a measure that both have, only the parts that differ."""
    if isinstance(planned, dict) and isinstance(actual, dict):
        for part in planned | actual:
            yield from _change(kind, f"{name}.{part}", planned.get(part), actual.get(part))
    elif planned != actual:
        yield kind, name, _text(planned), _text(actual)


def _claim(claim: Mapping[str, Any]) -> str:
    return _text({key: value for key, value in claim.items() if value})


def _text(value: Any) -> str:
    if value is None:
        return _ABSENT
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
