"""A synthetic study in oTree's wide format, marked as bots."""

import csv
import hashlib
import io
import string
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from loanlab.core import columns, signs
from loanlab.core.config import Config
from loanlab.core.design import SCALES_APP
from loanlab.core.errors import LoanlabError
from loanlab.core.spreadsheet import guard
from loanlab.loan.columns import APPLICANT, LOAN_APPS
from loanlab.loan.rules import MOST_ROUNDS
from loanlab.planning import stored_values as stored
from loanlab.planning.effects import Effects
from loanlab.planning.pool import choose_seed, pool_of
from loanlab.planning.stored_values import NOTICE, Values

MOST_PARTICIPANTS = 100_000
ROWS_AT_ONCE = 1000
# Whole numbers stay whole beside empty cells, and oTree writes true and false as 1 and 0.
DTYPES = {str: "str", float: "float", int: "Int32", bool: "Int32"}
# oTree leaves these keys of a config out of its export.
NOT_EXPORTED = {"display_name", "doc", "num_demo_participants"}


def simulate(
    config: Config,
    n: int,
    seed: int | None = None,
    player: str = "human",
    effects: Effects | None = None,
) -> pd.DataFrame:
    """`n` synthetic participants who finish a loan study, a row each, as oTree would export them.

    `player` is human, optimal or random. `effects`, such as {"retention.disadvantaged": -1.0},
    are the true values of those coefficients. Without `seed`, the config's is used, or a new one.
    """
    if not 1 <= n <= MOST_PARTICIPANTS:
        raise LoanlabError(f"n cannot be {n}: it should be from 1 to {MOST_PARTICIPANTS:,}")
    seed = choose_seed(config, seed)
    rng = np.random.default_rng(seed)
    people = pool_of(config, player, effects, n).recruit(n, rng)
    rounds = people.play(rng)
    # Runs that differ in any way get different codes, so that their files can be pooled.
    run = hashlib.sha256(repr((dict(config), n, seed, player, effects)).encode()).digest()
    letters = np.random.default_rng(list(run)).choice(list(string.ascii_lowercase), (n + 1, 8))
    session_code, *codes = letters.view("U8").ravel().tolist()

    participant = stored.participant(people, rounds, rng) | {"code": codes}
    session = {"code": session_code, "label": "synthetic", "comment": NOTICE, "is_demo": False}
    added = people.design.columns
    factors = {f.stored_as: added[f.header] for f in people.design.factors if f.header in added}
    declared = {**columns.OTREE_PARTICIPANT, **APPLICANT, **columns.PARTICIPANT, **signs.COLUMNS}
    table = _fill("participant", declared | factors, participant, n)
    table |= _fill("session", columns.OTREE_SESSION, session, n)
    table |= _config_columns({**config, "seed": str(seed)})

    forms = stored.forms(people, rng)
    for app in (app for app in config["app_sequence"] if app in LOAN_APPS):
        for index in range(1 if app in forms else MOST_ROUNDS):
            values = forms.get(app) or stored.one_round(people, rounds, index, rng)
            prefix = f"{app}.{index + 1}"
            table[f"{prefix}.player.id_in_group"] = participant["id_in_session"]
            table[f"{prefix}.player.role"] = _column(np.nan, str, n)
            table |= _fill(f"{prefix}.player", LOAN_APPS[app], values, n)
            table[f"{prefix}.group.id_in_subsession"] = 1
            table[f"{prefix}.subsession.round_number"] = index + 1
    for name, values in stored.own_answers(people, rng).items():
        header = columns.player_column(SCALES_APP, name)
        table[header] = _column(values, int if header in added else float, n)
    return pd.DataFrame(table, copy=False)


def write_export(export: pd.DataFrame, path: Path) -> None:
    """Write what `export.to_csv` would, but spell each distinct value of a column only once."""
    spelled = []
    for _, column in export.items():
        places, values = pd.factorize(column)  # an empty cell's place is -1, the last
        texts = np.array([*map(_csv_cell, values.tolist()), ""], dtype=object)
        spelled.append((texts, places.astype(np.int32)))
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(export.columns)
        for start in range(0, len(export), ROWS_AT_ONCE):
            batch = (texts[at[start : start + ROWS_AT_ONCE]].tolist() for texts, at in spelled)
            file.writelines(",".join(row) + "\r\n" for row in zip(*batch, strict=True))


def _csv_cell(value: object) -> str:
    if not isinstance(value, str) or not value:
        return str(value)
    line = io.StringIO()
    csv.writer(line).writerow([value])
    return line.getvalue().removesuffix("\r\n")


def _config_columns(config: Config) -> Values:
    cells: Values = {}
    for key in ("name", "participation_fee", *config):
        if key not in NOT_EXPORTED and isinstance(value := config[key], bool | int | float | str):
            # Adding 0 turns true and false into 1 and 0.
            cells[f"session.config.{key}"] = guard(value) if isinstance(value, str) else value + 0
    return cells


def _fill(prefix: str, declared: columns.Columns, values: Values, n: int) -> Values:
    """Every declared column, in order. One that has no synthetic value is left empty."""
    return {
        f"{prefix}.{name}": _column(values.get(name, np.nan), column.type, n)
        for name, column in declared.items()
    }


def _column(values: Any, kind: type, n: int) -> "pd.Series[Any]":
    is_large = kind is int and np.any(np.abs(values) >= 2**31)  # only a factor's level can be
    return pd.Series(values, range(n), "Int64" if is_large else DTYPES[kind])
