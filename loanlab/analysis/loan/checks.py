"""Check exported play against the rules that the export itself records for each person's cell."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from loanlab.analysis.exports import cells, designs, has_app, row_error
from loanlab.analysis.loan.players import (
    GROUP,
    Breach,
    Players,
    Round,
    as_index,
    by_cell,
    cell_headers,
    of_each,
)
from loanlab.analysis.loan.switch_checks import MECHANIC_CHECKS, market_breaches
from loanlab.core.columns import player_column
from loanlab.core.design import Design
from loanlab.core.study import Ending
from loanlab.loan.crowd import COUNT_NAMES, band_members, cell_chances, crowd_size, is_shown
from loanlab.loan.experiment import LOAN
from loanlab.loan.rules import LEVELS, Scheme, can_improve
from loanlab.loan.survey import ATTENTION_CHECK

# A chart count is refused if chance would put it that far out less often than this.
_BEYOND_CHANCE = 1e-15


def check_play(export: pd.DataFrame) -> None:
    """Raise an error that names a row with something that could not have happened."""
    for design, rows in designs(export, LOAN):
        began = _finished(rows) | cells(rows, player_column(LOAN.app, "action")).notna()
        rows = rows[began | rows["participant.treatment"].notna()]
        _refuse(rows, _person_breaches(rows, design))
        for players in by_cell(rows, design):
            _refuse(rows, _game_breaches(players), players.places)


def _refuse(rows: pd.DataFrame, breaches: Iterator[Breach], places: Any = slice(None)) -> None:
    for broken, header, expected in breaches:
        if broken.any():
            row = rows.iloc[places].iloc[int(np.argmax(broken))]
            found = row.get(header)
            raise row_error(
                row, f"{header} is {'empty' if pd.isna(found) else found}, but {expected}"
            )


def _finished(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows["participant.ending"] == Ending.FINISHED


def _person_breaches(rows: pd.DataFrame, design: Design) -> Iterator[Breach]:
    possible = {
        header: list(dict.fromkeys(config[key] for config in design.cell_configs))
        for key, header in cell_headers(design).items()
    }
    for header, values in (possible | {GROUP: list(design.groups)}).items():
        allowed = ", ".join(map(str, values))
        yield ~cells(rows, header).isin(values), header, f"this session has only {allowed}"
    header = player_column("survey", ATTENTION_CHECK.name)
    surveyed = _finished(rows) & has_app(rows, "survey")
    yield surveyed & cells(rows, header).isna(), header, "this person finished the survey"


def _game_breaches(players: Players) -> Iterator[Breach]:
    """In order: each check may count on those before it."""
    rounds = [Round(players, number + 1) for number in range(LOAN.rounds)]
    yield from market_breaches(players)
    yield from _round_breaches(players, rounds)
    for check in MECHANIC_CHECKS:
        yield from check(players, rounds)
    yield from _chart_breaches(players, rounds)


def _round_breaches(players: Players, rounds: list[Round]) -> Iterator[Breach]:
    rules, appeals = players.condition.rules, players.condition.switches.appeals
    scheme, transition = Scheme(players.condition.procedure.improvement), players.transition
    last_level = players["participant.start_level"]
    yield (
        ~((rules.start_level_min <= last_level) & (last_level <= rules.start_level_max)),
        "participant.start_level",
        f"this session has only {rules.start_level_min} to {rules.start_level_max}",
    )
    playing = np.ones(len(last_level), dtype=bool)
    last_balance = np.full(len(last_level), float(rules.start_coins))
    for now in rounds:
        at, applied, chose = now.header, now.applied, now["action"] != ""
        playing = playing & (now.number <= rules.max_rounds)
        offered = can_improve(now.number, last_level, scheme)
        yield chose & ~playing, at("action"), "the game was over, or a round is missing"
        yield players.finished & playing & ~chose, at("action"), "this person finished the game"
        yield (
            chose & ~applied & (now.number == 1),
            at("action"),
            "round 1 is a required application",
        )
        yield now.improving & ~offered, at("action"), "improving was not on offer"
        had_other_level = now["level_before"] != last_level
        yield chose & had_other_level, at("level_before"), "that was not their level"

        tried, start = now.improving * 1, as_index(last_level)
        end, won = now.index("level"), now.index("approved")
        can_move = np.where(applied, transition.moves[tried, start, end] > 0, end == start)
        yield (
            chose & ~(can_move & (now["level"] == end)),
            at("level"),
            "a level changes only as this session's rules allow",
        )
        yield (
            applied != now.has("approved"),
            at("approved"),
            "only applications, and all, are decided",
        )
        yield (
            applied & (of_each(transition.approval, end) == 1 - won),
            at("approved"),
            "that decision has no chance under this session's rules",
        )
        from_appeal = np.nan_to_num(appeals.net_coins(rules, now["overturned"]))
        balance = last_balance + applied * transition.coins[tried, won] + from_appeal
        yield (
            chose & (now["balance"] != balance),
            at("balance"),
            "that does not follow from the last balance under this session's rules",
        )
        playing, last_level, last_balance = applied, now["level"], now["balance"]


def _chart_breaches(players: Players, rounds: list[Round]) -> Iterator[Breach]:
    """The charts are the manipulation, so they must be those of the bank that the person met."""
    condition, rules = players.condition, players.condition.rules
    bands = band_members(rules.high_level)[:, None] @ cell_chances(rules, players.shifts)[:, None]
    chances = bands.reshape(len(bands), LEVELS, len(COUNT_NAMES))
    who = "their bank" if condition.lender.learns else f"the {condition.procedure.treatment} AI"
    expected = f"{who} would not give that count under this session's rules"
    for now in rounds:
        level, size = now.index("level"), now["crowd_size"]
        counts = {name: now[name] for name in COUNT_NAMES}
        for name in ("crowd_size", *COUNT_NAMES):
            unseen = ~(now.applied & is_shown(name, level))
            yield unseen & now.has(name), now.header(name), "no chart showed that count"
        yield (
            (size < rules.crowd_min) | (size > rules.crowd_max),
            now.header("crowd_size"),
            f"this session has {rules.crowd_min} to {rules.crowd_max} applicants",
        )
        differs = abs(crowd_size(counts) - size) > 0
        yield differs, now.header("crowd_size"), "the charts add up to another total"
        for name, chance in zip(COUNT_NAMES, of_each(chances, level).T, strict=True):
            yield _is_beyond_chance(counts[name], size, chance), now.header(name), expected


def _is_beyond_chance(count: Any, size: Any, chance: Any) -> Any:
    """By Chernoff's bound on the tail of a binomial count."""
    surprise = rel_entr(count, size * chance) + rel_entr(size - count, size * (1 - chance))
    return surprise > -np.log(_BEYOND_CHANCE)
