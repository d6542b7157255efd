"""Check exported play against the rules that the export itself records for each person's cell."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from loanlab.analysis.exports import cells, designs, has_app, has_finished, row_error
from loanlab.analysis.loan.players import (
    GROUP,
    ROUNDS,
    Breach,
    Players,
    as_index,
    by_cell,
    cell_headers,
    of_each,
)
from loanlab.analysis.loan.switch_checks import MECHANIC_CHECKS, market_breaches
from loanlab.core.columns import player_column
from loanlab.core.design import Design
from loanlab.loan.columns import LOAN_GAME
from loanlab.loan.crowd import COUNT_NAMES, band_members, cell_chances, crowd_size, is_shown
from loanlab.loan.experiment import LOAN
from loanlab.loan.rules import LEVELS, can_improve
from loanlab.loan.survey import ATTENTION_CHECK

# A chart count is refused if chance would put it that far out less often than this.
_BEYOND_CHANCE = 1e-15
_START = "participant.start_level"


def check_play(export: pd.DataFrame) -> None:
    """Raise an error that names a row with something that could not have happened."""
    for design, rows in designs(export, LOAN):
        began = has_finished(rows) | cells(rows, player_column(LOAN.app, "action")).notna()
        rows = rows[began | rows["participant.treatment"].notna()]
        _refuse(rows, _person_breaches(rows, design))
        for players in by_cell(rows, design):
            # Each check may count on those before it.
            for check in (market_breaches, _round_breaches, *MECHANIC_CHECKS, _chart_breaches):
                _refuse(rows, check(players), players.places)


def _refuse(rows: pd.DataFrame, breaches: Iterator[Breach], places: Any = slice(None)) -> None:
    """Name the first breach of the earliest round, which may be the cause of the others."""
    found = [breach for breach in breaches if breach[0].any()]
    for index, number in enumerate(ROUNDS):
        for broken, field, expected in found:
            if (who := np.atleast_2d(broken)[index]).any():
                row = rows.iloc[places].iloc[int(who.argmax())]
                header = player_column(LOAN.app, field, number) if field in LOAN_GAME else field
                value = "empty" if pd.isna(row.get(header)) else row[header]
                raise row_error(row, f"{header} is {value}, but {expected}")


def _person_breaches(rows: pd.DataFrame, design: Design) -> Iterator[Breach]:
    possible = {
        header: list(dict.fromkeys(config[key] for config in design.cell_configs))
        for key, header in cell_headers(design).items()
    }
    for header, values in (possible | {GROUP: list(design.groups)}).items():
        allowed = ", ".join(map(str, values))
        yield ~cells(rows, header).isin(values), header, f"this session has only {allowed}"
    header = player_column("survey", ATTENTION_CHECK.name)
    surveyed = has_finished(rows) & has_app(rows, "survey")
    yield surveyed & cells(rows, header).isna(), header, "this person finished the survey"


def _round_breaches(players: Players) -> Iterator[Breach]:
    rules, transition = players.condition.rules, players.transition
    first, lowest, highest = players[_START], rules.start_level_min, rules.start_level_max
    is_possible = (lowest <= first) & (first <= highest)
    yield ~is_possible, _START, f"this session has only {lowest} to {highest}"

    number = np.array(ROUNDS)[:, None]
    chose, applied, improving = players["chose"], players["applied"], players["improving"]
    playing = _before(applied, True) & (number <= rules.max_rounds)
    last_level, scheme = _before(players["level"], first), players.condition.scheme
    offered = np.array([can_improve(n, last_level[n - 1], scheme) for n in ROUNDS])
    yield chose & ~playing, "action", "the game was over, or a round is missing"
    yield players["finished"] & playing & ~chose, "action", "this person finished the game"
    yield chose & ~applied & (number == 1), "action", "round 1 is a required application"
    yield improving & ~offered, "action", "improving was not on offer"
    had_other_level = players["level_before"] != last_level
    yield chose & had_other_level, "level_before", "that was not their level"

    tried, start = improving * 1, as_index(last_level)
    end, won = as_index(players["level"]), as_index(players["approved"])
    can_move = np.where(applied, transition.moves[tried, start, end] > 0, end == start)
    is_allowed = can_move & (players["level"] == end)
    yield chose & ~is_allowed, "level", "a level changes only as this session's rules allow"
    yield applied != players.has("approved"), "approved", "only applications, and all, are decided"
    no_chance = of_each(transition.approval, end) == 1 - won
    yield applied & no_chance, "approved", "that decision has no chance under this session's rules"

    from_appeal = players.condition.switches.appeals.net_coins(rules, players["overturned"])
    gain = applied * transition.coins[tried, won] + np.nan_to_num(from_appeal)
    follows = players["balance"] == _before(players["balance"], rules.start_coins) + gain
    cause = "that does not follow from the last balance under this session's rules"
    yield chose & ~follows, "balance", cause


def _before(values: Any, first: Any) -> Any:
    """For each round, the value of the round before."""
    return np.insert(values[:-1], 0, first, axis=0)


def _chart_breaches(players: Players) -> Iterator[Breach]:
    """The charts are the manipulation, so they must be those of the bank that the person met."""
    condition, rules = players.condition, players.condition.rules
    level, size = as_index(players["level"]), players["crowd_size"]
    for name in ("crowd_size", *COUNT_NAMES):
        unseen = ~(players["applied"] & is_shown(name, level))
        yield unseen & players.has(name), name, "no chart showed that count"
    cause = f"this session has {rules.crowd_min} to {rules.crowd_max} applicants"
    yield (size < rules.crowd_min) | (size > rules.crowd_max), "crowd_size", cause
    counts = {name: players[name] for name in COUNT_NAMES}
    yield abs(crowd_size(counts) - size) > 0, "crowd_size", "the charts add up to another total"

    bands = band_members(rules.high_level)[:, None] @ cell_chances(rules, players.shifts)[:, None]
    chances = of_each(bands.reshape(len(bands), LEVELS, len(COUNT_NAMES)), level)
    who = "their bank" if condition.lender.learns else f"the {condition.procedure.treatment} AI"
    cause = f"{who} would not give that count under this session's rules"
    for place, name in enumerate(COUNT_NAMES):
        yield _is_beyond_chance(counts[name], size, chances[..., place]), name, cause


def _is_beyond_chance(count: Any, size: Any, chance: Any) -> Any:
    """By Chernoff's bound on the tail of a binomial count."""
    surprise = rel_entr(count, size * chance) + rel_entr(size - count, size * (1 - chance))
    return surprise > -np.log(_BEYOND_CHANCE)
