"""A synthetic study in oTree's wide format, marked as bots."""

import csv
import hashlib
import io
import string
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from loanlab.core import columns, signs
from loanlab.core.config import Config
from loanlab.core.design import SCALES_APP
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import read_hypotheses
from loanlab.core.spreadsheet import guard
from loanlab.core.study import Ending, Study
from loanlab.loan import demographics, survey
from loanlab.loan.columns import APPLICANT, LOAN_APPS
from loanlab.loan.crowd import SIDES
from loanlab.loan.persona import AVATARS, BUSINESSES, HOMES
from loanlab.loan.quiz import quiz_questions
from loanlab.loan.rules import MOST_ROUNDS
from loanlab.planning.answers import item_answers
from loanlab.planning.cohorts import FITTED, declared_sds
from loanlab.planning.effects import Effects
from loanlab.planning.people import People
from loanlab.planning.play import Rounds
from loanlab.planning.pool import SubjectPool, choose_seed, pool_of
from loanlab.planning.round_values import Values, empty_if_nan, round_values

MOST_PARTICIPANTS = 100_000
ROWS_AT_ONCE = 1000
NOTICE = "Synthetic data: no person took part"
COMMENT = f"{NOTICE}, so nobody wrote a comment."
START = datetime(2000, 1, 1, tzinfo=UTC)  # fixed, so that a seed always gives the same file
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
    pool = pool_of(config, player, effects, n)
    people = pool.recruit(n, rng)
    rounds = pool.play(people, rng)
    # Runs that differ in any way get different codes, so that their files can be pooled.
    run = hashlib.sha256(repr((dict(config), n, seed, player, effects)).encode()).digest()
    session_code, *codes = _codes(n + 1, np.random.default_rng(list(run)))

    participant = _participant(pool, people, rounds, rng) | {
        "code": np.array(codes),
        "total_seconds": 60.0 * Study.from_config(config).expected_minutes,
    }
    session = {"code": session_code, "label": "synthetic", "comment": NOTICE, "is_demo": False}
    added = pool.design.columns
    factors = {f.stored_as: added[f.header] for f in pool.design.factors if f.header in added}
    declared = {**columns.OTREE_PARTICIPANT, **APPLICANT, **columns.PARTICIPANT, **signs.COLUMNS}
    table = _fill("participant", declared | factors, participant, n)
    table |= _fill("session", columns.OTREE_SESSION, session, n)
    table |= _config_columns({**config, "seed": str(seed)})

    forms = _forms(pool, people, participant["applicant_group"], rng)
    for app in (app for app in config["app_sequence"] if app in LOAN_APPS):
        for index in range(MOST_ROUNDS if app == "loan_game" else 1):
            values = (
                round_values(pool, people, rounds, index, rng) if app == "loan_game" else forms[app]
            )
            prefix = f"{app}.{index + 1}"
            table[f"{prefix}.player.id_in_group"] = participant["id_in_session"]
            table[f"{prefix}.player.role"] = _column(None, str, n)
            table |= _fill(f"{prefix}.player", LOAN_APPS[app], values, n)
            table[f"{prefix}.group.id_in_subsession"] = 1
            table[f"{prefix}.subsession.round_number"] = index + 1
    table |= _own_answers(pool, people, rng)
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


def _codes(count: int, rng: np.random.Generator) -> list[str]:
    letters = rng.choice(list(string.ascii_lowercase), (count, 8))
    return list(letters.view("U8").ravel().tolist())


def _participant(
    pool: SubjectPool, people: People, rounds: Rounds, rng: np.random.Generator
) -> Values:
    n = len(people.cell)
    assigned = {name: name for name in ("treatment", "applicant_group", "improvement_scheme")}
    assigned |= {factor.stored_as: factor.column for factor in pool.design.factors}
    shortest = pool.each(people, lambda cohort: cohort.game.rules.history_years_min)
    longest = pool.each(people, lambda cohort: cohort.game.rules.history_years_max)
    return {
        "id_in_session": np.arange(1, n + 1),
        "_is_bot": True,
        "_index_in_pages": 1,
        "_max_page_index": 1,
        "_current_app_name": "debrief",
        "_current_page_name": "Payment",
        "time_started_utc": f"{START:%Y-%m-%d %H:%M:%S.%f}",
        "visited": True,
        **{name: empty_if_nan(at) for name, at in pool.payments(people, rounds, rng).items()},
        "market": np.ma.masked_equal(people.market, 0),
        **{f"lender_shift_{side}": at for side, at in zip(SIDES, rounds.shifts.T, strict=True)},
        **{name: pool.column(people, column) for name, column in assigned.items()},
        "outside_groups": False,
        "assignment_position": people.position,
        "start_level": people.start_level,
        "history_years": rng.integers(shortest, longest + 1),
        "home": rng.choice(HOMES, n),
        "business": rng.choice(BUSINESSES, n),
        "ending": str(Ending.FINISHED),
        **dict.fromkeys(signs.COLUMNS, 0),
    }


def _forms(
    pool: SubjectPool, people: People, group: Any, rng: np.random.Generator
) -> dict[str, Values]:
    """What each app but the game stores."""
    n = len(people.cell)
    fairness = pool.scores(survey.FAIRNESS.name, people, rng)
    scores = pool.traits(people, rng) | {survey.FAIRNESS.name: fairness}
    answers: Values = {ask.name: rng.choice(list(ask.options), n) for ask in survey.DEMOGRAPHICS}
    study = Study.from_config(pool.design.config)
    answers = {ask.name: answers[ask.name] for ask in demographics.asked_in(study)}
    answers["sensitive_consent"] = bool(demographics.needing_a_yes(study)) or None
    for scale in survey.SCALES:
        answers |= item_answers(scale, scores[scale.name], rng)
    cutoffs = pool.each(people, lambda cohort: cohort.condition.procedure.fairness_cutoff)
    verdicts = list(map(survey.comment_verdict, fairness, cutoffs))
    answers |= {
        survey.ATTENTION_CHECK.name: survey.ATTENTION_ANSWER,
        "comment_verdict": np.array(verdicts),
        "fairness_comment": COMMENT,
        "comment_keys": len(COMMENT),
        "comment_pastes": 0,
    }
    quizzes = [
        {
            ask.name: ask.answer
            for ask in quiz_questions(
                cohort.game.rules, cohort.condition.procedure, switches=cohort.condition.switches
            )
        }
        for cohort in pool.cohorts
    ]
    tutorial: Values = {
        str(name): np.ma.masked_array(right, right.isna())[people.cohort]
        for name, right in pd.DataFrame(quizzes).items()
    }
    tutorial |= {
        "nickname": "Synthetic",
        "avatar": rng.choice(AVATARS, n),
        "quiz_attempts": 1,
        "quiz_passed": True,
    }
    if pool.cohorts[0].condition.procedure.grouping == "gender":
        tutorial["gender"], answers["gender"] = group, None
    consent = {
        "consented": True,
        "answered_utc": START.isoformat(),
        "text_sha256": hashlib.sha256(NOTICE.encode()).hexdigest(),
        "honeypot_filled": False,
        "recaptcha_status": "off",
    }
    debrief = {"withdrawn": False}
    return {"consent": consent, "tutorial": tutorial, "survey": answers, "debrief": debrief}


def _own_answers(pool: SubjectPool, people: People, rng: np.random.Generator) -> Values:
    """The columns of the researcher's own scales, and of their fields that a model takes."""
    claims = read_hypotheses(pool.design)
    sds, n = declared_sds(claims), len(people.cell)
    answers: Values = {}
    for name, outcome in pool.design.outcomes.items():
        if name in FITTED or outcome.of_play:
            continue
        scores = pool.scores(name, people, rng, sds.get(name))
        if outcome.scale:
            items = item_answers(outcome.scale, scores, rng)
            answers |= {item: _column(values, int, n) for item, values in items.items()}
        else:
            answers[name] = scores.round(4)
    for name in pool.design.own_fields:
        if name not in answers and any(name in claim.covariates for claim in claims):
            answers[name] = rng.normal(size=n).round(4)
    return {columns.player_column(SCALES_APP, name): values for name, values in answers.items()}


def _config_columns(config: Config) -> Values:
    cells: Values = {}
    for key in ("name", "participation_fee", *config):
        if key not in NOT_EXPORTED and isinstance(value := config[key], bool | int | float | str):
            # Adding 0 turns true and false into 1 and 0.
            cells[f"session.config.{key}"] = guard(value) if isinstance(value, str) else value + 0
    return cells


def _fill(prefix: str, declared: columns.Columns, values: Mapping[str, Any], n: int) -> Values:
    """Every declared column, in order. One that has no synthetic value is left empty."""
    return {
        f"{prefix}.{name}": _column(values.get(name), column.type, n)
        for name, column in declared.items()
    }


def _column(values: Any, kind: type, n: int) -> Any:
    """Whole numbers stay whole beside empty cells, and oTree writes true and false as 1 and 0."""
    empty = np.full(n, values is None) | np.ma.getmask(values)
    cells = np.ma.getdata(0 if values is None else values)
    if kind is str:
        return pd.Series(np.broadcast_to(cells, n), dtype="str").mask(empty)
    if kind is float:
        return np.where(empty, np.nan, cells)
    return pd.arrays.IntegerArray(np.broadcast_to(cells, n).astype(np.int32), empty)
