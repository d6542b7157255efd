"""Check exported play against the rules that the export itself records."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from loanlab.analysis.exports import cells, has_app, row_error
from loanlab.analysis.loan.studies import Setup, setups
from loanlab.core.columns import player_column
from loanlab.core.study import Ending
from loanlab.loan.crowd import COUNT_NAMES, band_members, cell_chances, crowd_size, is_shown
from loanlab.loan.procedure import Treatment
from loanlab.loan.rules import LEVELS, MOST_ROUNDS, Action, Rules, Scheme, can_improve
from loanlab.loan.survey import ATTENTION_CHECK, SCALES

# Which rows break a rule, the column that shows it, and what should be there.
Breach = tuple[Any, str, str]
_CHARTED = ("crowd_size", *COUNT_NAMES)
# A chart count is refused if chance would put it that far out less often than this.
_BEYOND_CHANCE = 1e-15


def check_play(export: pd.DataFrame) -> None:
    """Raise an error that names the first row with something that could not have happened."""
    for setup, rows in setups(export):
        for broken, header, expected in _breaches(rows, setup):
            if np.any(broken):
                first = int(np.argmax(broken))
                found = cells(rows, header).iloc[first]
                shown = "empty" if pd.isna(found) else found
                raise row_error(rows.iloc[first], f"{header} is {shown}, but {expected}")


def _breaches(rows: pd.DataFrame, setup: Setup) -> Iterator[Breach]:
    finished = (rows["participant.ending"] == Ending.FINISHED).to_numpy()
    began = cells(rows, player_column("loan_game", "action")).notna().to_numpy() | finished
    yield from _assignment_breaches(rows, setup, began)
    yield from _round_breaches(rows, setup, finished)
    surveyed = finished & has_app(rows, "survey")
    for item in (ATTENTION_CHECK, *(item for scale in SCALES for item in scale.items)):
        header = player_column("survey", item.name)
        yield surveyed & cells(rows, header).isna(), header, "this person finished the survey"


def _assignment_breaches(rows: pd.DataFrame, setup: Setup, began: Any) -> Iterator[Breach]:
    rules, design = setup
    possible: dict[str, list[Any]] = {
        "treatment": [arm.treatment for arm in design.arms],
        "improvement_scheme": [arm.scheme for arm in design.arms],
        "applicant_group": list(design.groups),
        "start_level": list(range(rules.start_level_min, rules.start_level_max + 1)),
    }
    assigned = began | rows["participant.treatment"].notna()
    for name, values in possible.items():
        header, allowed = f"participant.{name}", ", ".join(dict.fromkeys(map(str, values)))
        yield assigned & ~rows[header].isin(values), header, f"this session has only {allowed}"


def _round_breaches(rows: pd.DataFrame, setup: Setup, finished: Any) -> Iterator[Breach]:
    rules = setup.rules
    scheme = Scheme.CONSTANT if setup.design.offers_improvement else Scheme.NONE
    playing = np.ones(len(rows), dtype=bool)
    last_level = _numbers(rows, "participant.start_level")
    last_balance = np.full(len(rows), float(rules.start_coins))
    for number in range(1, MOST_ROUNDS + 1):
        names = ("level_before", "level", "approved", "balance")
        at = {name: player_column("loan_game", name, number) for name in ("action", *names)}
        before, level, approved, balance = (_numbers(rows, at[name]) for name in names)
        action = cells(rows, at["action"])
        chose, improving = action.notna().to_numpy(), (action == Action.IMPROVE).to_numpy()
        applied = chose & (action != Action.STOP).to_numpy()
        playing = playing & (number <= rules.max_rounds)
        offered = can_improve(number, last_level, scheme)
        step = level - last_level
        earned = np.where(applied, rules.net_coins(improving, approved), 0)

        yield chose & ~playing, at["action"], "the game was over, or a round is missing"
        yield finished & playing & ~chose, at["action"], "this person finished the game"
        yield chose & ~applied & (number == 1), at["action"], "round 1 is a required application"
        yield improving & ~offered, at["action"], "improving was not on offer"
        yield chose & (before != last_level), at["level_before"], "that was not their level"
        yield (
            chose & (step != 0) & ~(improving & (step == 1)),
            at["level"],
            "a level changes only by an attempt to improve, and by one step up",
        )
        yield (
            applied == np.isnan(approved),
            at["approved"],
            "only applications, and all, are decided",
        )
        yield (
            chose & (balance != last_balance + earned),
            at["balance"],
            "that does not follow from the last balance under this session's rules",
        )
        yield from _chart_breaches(rows, rules, number, applied)
        playing, last_level, last_balance = applied, level, balance


def _chart_breaches(
    rows: pd.DataFrame, rules: Rules, number: int, applied: Any
) -> Iterator[Breach]:
    """The charts are the manipulation, so they must be those of the person's own treatment."""
    at = {name: player_column("loan_game", name, number) for name in ("level", *_CHARTED)}
    level = np.where(applied, _numbers(rows, at["level"]), 0).astype(int)
    counts = {name: _numbers(rows, at[name]) for name in _CHARTED}
    for name, count in counts.items():
        unseen = ~(applied & is_shown(name, level))
        yield unseen & ~np.isnan(count), at[name], "no chart showed that count"
    size = counts["crowd_size"]
    yield (
        (size < rules.crowd_min) | (size > rules.crowd_max),
        at["crowd_size"],
        f"this session has {rules.crowd_min} to {rules.crowd_max} applicants",
    )
    yield abs(crowd_size(counts) - size) > 0, at["crowd_size"], "the charts add up to another total"
    for treatment in Treatment:
        treated = (rows["participant.treatment"] == treatment).to_numpy()
        bands = band_members(rules.high_level)[:, None] @ cell_chances(rules, treatment)
        chances = bands.reshape(LEVELS, -1)[level[treated]]
        expected = f"the {treatment} AI would not give that count under this session's rules"
        for name, chance in zip(COUNT_NAMES, chances.T, strict=True):
            broken = treated.copy()
            broken[treated] = _is_beyond_chance(counts[name][treated], size[treated], chance)
            yield broken, at[name], expected


def _is_beyond_chance(count: Any, size: Any, chance: Any) -> Any:
    """By Chernoff's bound on the tail of a binomial count."""
    surprise = rel_entr(count, size * chance) + rel_entr(size - count, size * (1 - chance))
    return surprise > -np.log(_BEYOND_CHANCE)


def _numbers(rows: pd.DataFrame, header: str) -> Any:
    return cells(rows, header).to_numpy(dtype=float, na_value=np.nan)
