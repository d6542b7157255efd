"""Divide people into studies: those who played by the same rules, and so may be pooled."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from loanlab.analysis.exports import config_of, declared, has_app, row_error
from loanlab.core.errors import ConfigError
from loanlab.loan.procedure import Procedure
from loanlab.loan.rules import Rules, Scheme

_KEYS = (*Rules.model_fields, *Procedure.model_fields)
# Sessions that differ in these, or in a researcher's own keys, are pooled, and the report says so.
_NOT_RULES = ("platform", "participation_fee", "max_quiz_attempts", "fairness_cutoff")
_IN_THE_PAPER = {
    ("color", Scheme.CONSTANT): ("study1", Rules()),
    ("color", Scheme.EASY_TO_HARD): ("study2_easy_to_hard", Rules()),
    ("color", Scheme.HARD_TO_EASY): ("study2_hard_to_easy", Rules()),
    ("gender", Scheme.CONSTANT): ("study3", Rules(bonus_dollars=1.5, fixed_bonus=True)),
}


class Setup(NamedTuple):
    rules: Rules
    design: Procedure


@dataclass(frozen=True)
class Study:
    name: str
    rules: Rules
    grouping: str
    scheme: Scheme
    members: "pd.Index[Any]"
    """The rows of everyone who was assigned a treatment."""
    cautions: list[str]
    """How the pooled sessions differ."""

    @property
    def settings(self) -> dict[str, Any]:
        return {"grouping": self.grouping, "improvement": str(self.scheme), **dict(self.rules)}

    @property
    def counterpart(self) -> str | None:
        """The paper's study with the same groups and the same scheme."""
        return _IN_THE_PAPER.get((self.grouping, self.scheme), (None,))[0]

    @property
    def departures(self) -> dict[str, Any]:
        """The rules that differ from the counterpart's, or else from study 1's."""
        _, paper = _IN_THE_PAPER.get((self.grouping, self.scheme), (None, Rules()))
        return {key: value for key, value in self.rules if value != getattr(paper, key)}


def setups(export: pd.DataFrame) -> Iterator[tuple[Setup, pd.DataFrame]]:
    """Each distinct config in the export, with its rows."""
    headers = [f"session.config.{key}" for key in _KEYS]
    for _, rows in export.groupby(headers, dropna=False, sort=False):
        config = config_of(rows.iloc[0])
        if missing := [key for key in _KEYS if key not in config]:
            raise row_error(rows.iloc[0], f"session.config.{missing[0]} is empty")
        try:
            yield Setup(Rules.from_config(config), Procedure.from_config(config)), rows
        except ConfigError as problem:
            raise row_error(rows.iloc[0], f"in the session's config, {problem}") from None


def find_studies(export: pd.DataFrame) -> list[Study]:
    """A study for each distinct set of rules, grouping and improvement scheme."""
    assigned = export[export["participant.treatment"].notna() & has_app(export, "survey")]
    about = assigned.filter(regex=r"^(file|row|session\..*|participant\.improvement_scheme)$")
    pools = defaultdict(list)
    for (rules, design), rows in setups(about):
        for scheme, same in rows.groupby("participant.improvement_scheme"):
            pools[rules, design.grouping, Scheme(str(scheme))].append(same)
    studies = []
    for (rules, grouping, scheme), parts in pools.items():
        rows = pd.concat(parts).sort_index()
        name = _name(rows, scheme)
        studies.append(Study(name, rules, grouping, scheme, rows.index, _cautions(rows)))
    studies.sort(key=lambda study: (study.name, len(study.departures), str(study.settings)))
    return [replace(study, name=_distinct_name(study, studies)) for study in studies]


def _name(rows: pd.DataFrame, scheme: Scheme) -> str:
    """The session config's name, without its treatment and with its slope."""
    stems = rows["session.config.name"].str.replace(r"_(un)?fair$", "", regex=True)
    stem = re.sub(r"\W+", "_", str(min(stems.unique())).lower(), flags=re.ASCII)[:60]
    sloping = scheme in (Scheme.EASY_TO_HARD, Scheme.HARD_TO_EASY)
    return f"{stem}_{scheme}" if sloping and scheme not in stem else stem


def _distinct_name(study: Study, studies: list[Study]) -> str:
    namesakes = [other.settings for other in studies if other.name == study.name]
    if len(namesakes) == 1:
        return study.name
    return f"{study.name}-{namesakes.index(study.settings) + 1}"


def _cautions(rows: pd.DataFrame) -> list[str]:
    cautions = []
    treatment = rows["session.config.treatment"]
    pinned = treatment != "random"
    if pinned.any() and treatment.nunique() > 1:
        cautions.append(
            f"The arms were not randomized together: {pinned.sum():,} of {len(rows):,} people were "
            "in sessions with a pinned treatment, so a difference between the fair and the unfair "
            "AI may be a difference between sessions."
        )
    config = rows.filter(like="session.config.")
    for header, column in config.items():
        key = str(header).removeprefix("session.config.")
        if column.nunique(dropna=False) > 1 and (key in _NOT_RULES or not declared(str(header))):
            values = sorted(map(str, column.astype(object).fillna("not set").unique()))
            cautions.append(f"The pooled sessions differ in {key}: {', '.join(values)}.")
    return cautions
