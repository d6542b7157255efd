"""Divide people into studies: those who played the same design, and so may be pooled."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from loanlab.analysis.exports import designs, has_app, in_order_of_arrival, is_true
from loanlab.analysis.pools import PILOT, SessionPool, differences
from loanlab.core.design import Design
from loanlab.loan.experiment import LOAN
from loanlab.loan.rules import Rules, Scheme

# Sessions that differ only in these are pooled, and the report says so.
_NOT_RULES = ("max_quiz_attempts", "fairness_cutoff", "markets")
_IN_THE_PAPER = {
    ("color", "constant"): "study1",
    ("color", "easy_to_hard"): "study2_easy_to_hard",
    ("color", "hard_to_easy"): "study2_hard_to_easy",
    ("gender", "constant"): "study3",
}
_STUDY_3 = {"bonus_dollars": 1.5, "fixed_bonus": True}
_SCHEME = "participant.improvement_scheme"
Part = tuple[Design, pd.DataFrame]


@dataclass(frozen=True)
class LoanPool(SessionPool):
    """Its members are everyone who was assigned a treatment."""

    @property
    def rules(self) -> Rules:
        """Those of its first cell."""
        return Rules.from_config(self.design.config_of({}))

    @property
    def grouping(self) -> str:
        return str(self.settings["grouping"])

    @property
    def scheme(self) -> Scheme | None:
        """None if it is a factor of this study."""
        scheme = self.settings["improvement"]
        return Scheme(scheme) if scheme in list(Scheme) else None

    @property
    def is_factorial(self) -> bool:
        """Whether anything but the AI's fairness varies among its people."""
        return any(factor.key != "treatment" for factor in self.design.factors)

    @property
    def counterpart(self) -> str | None:
        """The paper's study with the same groups and the same scheme."""
        return _IN_THE_PAPER.get((self.grouping, self.settings["improvement"]))

    @property
    def departures(self) -> dict[str, Any]:
        """The settings that differ from the counterpart's, or else from study 1's."""
        own = {"grouping": self.grouping, "improvement": self.settings["improvement"]}
        paper = LOAN.defaults() | (_STUDY_3 if self.counterpart == "study3" else {}) | own
        return {key: value for key, value in self.settings.items() if value != paper.get(key)}


def find_studies(export: pd.DataFrame) -> list[LoanPool]:
    """A study for each distinct set of rules, factors and scales. A pilot is a study of its own."""
    assigned = export[export["participant.treatment"].notna() & has_app(export, "survey")]
    parts: dict[Any, list[Part]] = defaultdict(list)
    for design, rows in designs(assigned.loc[in_order_of_arrival(assigned)], LOAN):
        for settings, same in _settings(design, rows):
            for pilot, people in same.groupby(is_true(same, PILOT)):
                scales = frozenset(design.scales)
                parts[tuple(settings.items()), scales, bool(pilot)].append((design, people))
    pools = [_pool(own, dict(settings), pilot) for (settings, _, pilot), own in parts.items()]
    pools.sort(key=lambda pool: (pool.name, len(pool.departures), str(pool.settings)))
    return [replace(pool, name=_distinct_name(pool, pools)) for pool in pools]


def _settings(design: Design, rows: pd.DataFrame) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """The paper analyzes each slope of its study 2 apart. A declared design stays whole."""
    config = design.config_of({})
    settings = {
        key: value
        for section in LOAN.sections
        for key, value in section.from_config(config)
        if key not in _NOT_RULES
    }
    for factor in sorted(design.factors, key=lambda factor: factor.key):
        settings[factor.key] = ", ".join(map(str, factor.levels))
    del settings["treatment"]
    if design.declares_factors or design.hypotheses:
        yield settings, rows
    else:
        for scheme, same in rows.groupby(_SCHEME):
            yield settings | {"improvement": scheme}, same


def _pool(parts: list[Part], settings: dict[str, Any], pilot: bool) -> LoanPool:
    """`parts` are in order of arrival."""
    rows = pd.concat([rows for _, rows in parts]).sort_index()
    design = max((at for at, _ in parts), key=lambda at: (bool(at.hypotheses), len(at.factors)))
    # The pool's own design has the paper's two factors as they are among its people.
    pinned = _pinned_arms(parts)
    config = dict(design.config) | ({"treatment": "random"} if pinned else {})
    if settings["improvement"] in list(Scheme):
        config["improvement"] = settings["improvement"]
    cautions = [*pinned, *differences(rows, (*_NOT_RULES, "own_fields"))]
    if any(other.hypotheses not in ({}, design.hypotheses) for other, _ in parts):
        cautions.append(
            "The pooled sessions declare different hypotheses. The earliest are tested."
        )
    name = _name(rows, settings["improvement"], pilot)
    return LoanPool(name, Design(LOAN, config), rows.index, pilot, settings, cautions)


def _pinned_arms(parts: list[Part]) -> list[str]:
    arms = [frozenset(config["treatment"] for config in at.cell_configs) for at, _ in parts]
    if len(set(arms)) == 1:
        return []
    sizes = [len(rows) for _, rows in parts]
    pinned = sum(size for size, own in zip(sizes, arms, strict=True) if len(own) == 1)
    return [
        f"The arms were not randomized together: {pinned:,} of {sum(sizes):,} people were "
        "in sessions with a pinned treatment, so a difference between the fair and the unfair "
        "AI may be a difference between sessions."
    ]


def _name(rows: pd.DataFrame, scheme: str, pilot: bool) -> str:
    """The session config's name, without its treatment and with its slope."""
    stems = rows["session.config.name"].str.replace(r"_(un)?fair$", "", regex=True)
    name = re.sub(r"\W+", "_", str(min(stems.unique())).lower(), flags=re.ASCII)[:60]
    if scheme in (Scheme.EASY_TO_HARD, Scheme.HARD_TO_EASY) and scheme not in name:
        name += f"_{scheme}"
    return f"{name}_pilot" if pilot and "pilot" not in name else name


def _distinct_name(pool: LoanPool, pools: list[LoanPool]) -> str:
    namesakes = [id(other) for other in pools if other.name == pool.name]
    return pool.name if len(namesakes) == 1 else f"{pool.name}-{namesakes.index(id(pool)) + 1}"
