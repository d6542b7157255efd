"""Check exported play against the rules that the export itself records for each person's cell."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from loanlab.analysis.exports import cells, designs, has_app, row_error
from loanlab.analysis.headers import player_headers
from loanlab.core.columns import player_column
from loanlab.core.design import Design
from loanlab.core.study import Ending
from loanlab.loan.crowd import COUNT_NAMES, band_members, cell_chances, crowd_size, is_shown
from loanlab.loan.experiment import LOAN
from loanlab.loan.procedure import standing_of
from loanlab.loan.rules import LEVELS, TOP_LEVEL, Action, Rules, Scheme, can_improve
from loanlab.loan.survey import ATTENTION_CHECK

# Which rows break a rule, the column that shows it, and what should be there.
Breach = tuple[Any, str, str]
_CHARTED = ("crowd_size", *COUNT_NAMES)
# A chart count is refused if chance would put it that far out less often than this.
_BEYOND_CHANCE = 1e-15
_GROUP = "participant.applicant_group"
_GAME_HEADERS = [header for header in player_headers(LOAN) if header.startswith(LOAN.app)]


class Players(NamedTuple):
    """People of one cell and one group, who all played the same game."""

    columns: dict[str, Any]
    """The export's columns about the game, by header, as arrays."""
    finished: Any
    rules: Rules
    treatment: str
    scheme: Scheme
    group: str

    def numbers(self, header: str) -> Any:
        return self.columns.get(header, np.full(len(self.finished), np.nan))


def check_play(export: pd.DataFrame) -> None:
    """Raise an error that names a row with something that could not have happened."""
    for design, rows in designs(export, LOAN):
        began = _finished(rows) | cells(rows, player_column(LOAN.app, "action")).notna()
        rows = rows[began | rows["participant.treatment"].notna()]
        _refuse(rows, _person_breaches(rows, design))
        for places, players in _by_cell(rows, design):
            _refuse(rows, _round_breaches(players), places)


def _refuse(rows: pd.DataFrame, breaches: Iterator[Breach], places: Any = slice(None)) -> None:
    for broken, header, expected in breaches:
        if np.any(broken):
            row = rows.iloc[places].iloc[int(np.argmax(broken))]
            found = row.get(header)
            raise row_error(
                row, f"{header} is {'empty' if pd.isna(found) else found}, but {expected}"
            )


def _finished(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows["participant.ending"] == Ending.FINISHED


def _cell_headers(design: Design) -> dict[str, str]:
    """Where a person's level is. The paper's two factors are stored even if they are pinned."""
    pinned = {
        key: f"participant.{LOAN.stored_as.get(key, key)}" for key in ("treatment", "improvement")
    }
    return pinned | {factor.key: factor.header for factor in design.factors}


def _person_breaches(rows: pd.DataFrame, design: Design) -> Iterator[Breach]:
    possible = {
        header: list(dict.fromkeys(config[key] for config in design.cell_configs))
        for key, header in _cell_headers(design).items()
    }
    for header, values in (possible | {_GROUP: list(design.groups)}).items():
        allowed = ", ".join(map(str, values))
        yield ~cells(rows, header).isin(values), header, f"this session has only {allowed}"
    header = player_column("survey", ATTENTION_CHECK.name)
    surveyed = _finished(rows) & has_app(rows, "survey")
    yield surveyed & cells(rows, header).isna(), header, "this person finished the survey"


def _by_cell(rows: pd.DataFrame, design: Design) -> Iterator[tuple[Any, Players]]:
    """Each cell and group, with the places of its people among the rows."""
    if rows.empty:
        return
    columns = {
        str(header): values.to_numpy(object, na_value="")
        if str(header).endswith(".action")
        else values.to_numpy(float, na_value=np.nan)
        for header, values in rows.filter(["participant.start_level", *_GAME_HEADERS]).items()
    }
    headers, finished = _cell_headers(design), _finished(rows).to_numpy()
    for at, places in rows.groupby([_GROUP, *headers.values()]).indices.items():
        group, *levels = pd.Series(at, dtype=object).tolist()
        config = design.config_of(dict(zip(headers, levels, strict=True)))
        own = {header: values[places] for header, values in columns.items()}
        rules, scheme = Rules.from_config(config), Scheme(config["improvement"])
        yield places, Players(own, finished[places], rules, config["treatment"], scheme, group)


def _round_breaches(players: Players) -> Iterator[Breach]:
    rules, scheme = players.rules, players.scheme
    transition = rules.transition(standing_of(players.treatment, players.group), scheme)
    last_level = players.numbers("participant.start_level")
    yield (
        ~((rules.start_level_min <= last_level) & (last_level <= rules.start_level_max)),
        "participant.start_level",
        f"this session has only {rules.start_level_min} to {rules.start_level_max}",
    )
    playing = np.ones(len(last_level), dtype=bool)
    last_balance = np.full(len(last_level), float(rules.start_coins))
    for number in range(1, LOAN.rounds + 1):
        names = ("level_before", "level", "approved", "balance")
        at = {name: player_column(LOAN.app, name, number) for name in ("action", *names)}
        before, level, approved, balance = (players.numbers(at[name]) for name in names)
        action = players.columns.get(at["action"], np.full(len(playing), ""))
        chose, improving = action != "", action == Action.IMPROVE
        applied = chose & (action != Action.STOP)
        playing = playing & (number <= rules.max_rounds)
        offered = can_improve(number, last_level, scheme)

        yield chose & ~playing, at["action"], "the game was over, or a round is missing"
        yield players.finished & playing & ~chose, at["action"], "this person finished the game"
        yield chose & ~applied & (number == 1), at["action"], "round 1 is a required application"
        yield improving & ~offered, at["action"], "improving was not on offer"
        yield chose & (before != last_level), at["level_before"], "that was not their level"

        tried, start, end, won = map(_indices, (improving, last_level, level, approved))
        can_move = np.where(applied, transition.moves[tried, start, end] > 0, end == start)
        yield (
            chose & ~(can_move & (level == end)),
            at["level"],
            "a level changes only as this session's rules allow",
        )
        yield (
            applied == np.isnan(approved),
            at["approved"],
            "only applications, and all, are decided",
        )
        yield (
            applied & (transition.chances[tried, start, end, won] == 0),
            at["approved"],
            "that decision has no chance under this session's rules",
        )
        yield (
            chose & (balance != last_balance + applied * transition.coins[tried, won]),
            at["balance"],
            "that does not follow from the last balance under this session's rules",
        )
        yield from _chart_breaches(players, number, applied, end)
        playing, last_level, last_balance = applied, level, balance


def _indices(values: Any) -> Any:
    """To look up in the transition. What is empty or out of range is reported on its own."""
    return np.nan_to_num(values).clip(0, TOP_LEVEL).astype(int)


def _chart_breaches(players: Players, number: int, applied: Any, level: Any) -> Iterator[Breach]:
    """The charts are the manipulation, so they must be those of the person's own treatment."""
    rules, treatment = players.rules, players.treatment
    at = {name: player_column(LOAN.app, name, number) for name in _CHARTED}
    counts = {name: players.numbers(at[name]) for name in _CHARTED}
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
    bands = band_members(rules.high_level)[:, None] @ cell_chances(rules, treatment)
    expected = f"the {treatment} AI would not give that count under this session's rules"
    for name, chance in zip(COUNT_NAMES, bands.reshape(LEVELS, -1)[level].T, strict=True):
        yield _is_beyond_chance(counts[name], size, chance), at[name], expected


def _is_beyond_chance(count: Any, size: Any, chance: Any) -> Any:
    """By Chernoff's bound on the tail of a binomial count."""
    surprise = rel_entr(count, size * chance) + rel_entr(size - count, size * (1 - chance))
    return surprise > -np.log(_BEYOND_CHANCE)
