"""What the pages would have stored of synthetic people."""

import hashlib
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from loanlab.core import signs
from loanlab.core.hypotheses import read_hypotheses
from loanlab.core.study import Ending, Study
from loanlab.loan import crowd, demographics, survey
from loanlab.loan.game import ACTIONS, APPLY
from loanlab.loan.persona import AVATARS, BUSINESSES, HOMES
from loanlab.loan.quiz import quiz_questions
from loanlab.planning.answers import item_answers
from loanlab.planning.cohorts import FITTED, declared_sds
from loanlab.planning.people import People
from loanlab.planning.play import UNPLAYED, Rounds

NOTICE = "Synthetic data: no person took part"
COMMENT = f"{NOTICE}, so nobody wrote a comment."
START = datetime(2000, 1, 1, tzinfo=UTC)  # fixed, so that a seed always gives the same file

Values = dict[str, Any]
"""By field name: one value for everyone, or an array with NaN where the cell is empty."""


def participant(people: People, rounds: Rounds, rng: np.random.Generator) -> Values:
    n, design = len(people), people.design
    assigned = {name: name for name in ("treatment", "applicant_group", "improvement_scheme")}
    assigned |= {factor.stored_as: factor.column for factor in design.factors}
    shortest = people.each(lambda cohort: cohort.game.rules.history_years_min)
    longest = people.each(lambda cohort: cohort.game.rules.history_years_max)
    return {
        "id_in_session": np.arange(1, n + 1),
        "_is_bot": True,
        "_index_in_pages": 1,
        "_max_page_index": 1,
        "_current_app_name": "debrief",
        "_current_page_name": "Payment",
        "time_started_utc": f"{START:%Y-%m-%d %H:%M:%S.%f}",
        "visited": True,
        **people.payments(rounds, rng),
        "market": np.where(people.market, people.market, np.nan),
        **{f"lender_shift_{s}": at for s, at in zip(crowd.SIDES, rounds.shifts.T, strict=True)},
        **{name: people.column(column) for name, column in assigned.items()},
        "outside_groups": False,
        "assignment_position": people.position,
        "start_level": people.start_level,
        "history_years": rng.integers(shortest, longest + 1),
        "home": rng.choice(HOMES, n),
        "business": rng.choice(BUSINESSES, n),
        "ending": str(Ending.FINISHED),
        "total_seconds": 60.0 * Study.from_config(design.config).expected_minutes,
        **dict.fromkeys(signs.COLUMNS, 0),
    }


def forms(people: People, rng: np.random.Generator) -> dict[str, Values]:
    """What each app but the game stores."""
    n, study = len(people), Study.from_config(people.design.config)
    fairness = people.scores(survey.FAIRNESS.name, rng)
    scores = people.traits(rng) | {survey.FAIRNESS.name: fairness}
    answers: Values = {ask.name: rng.choice(list(ask.options), n) for ask in survey.DEMOGRAPHICS}
    answers = {ask.name: answers[ask.name] for ask in demographics.asked_in(study)}
    for scale in survey.SCALES:
        answers |= item_answers(scale, scores[scale.name], rng)
    cutoffs = people.each(lambda cohort: cohort.condition.procedure.fairness_cutoff)
    answers |= {
        "sensitive_consent": True if demographics.needing_a_yes(study) else np.nan,
        survey.ATTENTION_CHECK.name: survey.ATTENTION_ANSWER,
        "comment_verdict": list(map(survey.comment_verdict, fairness, cutoffs)),
        "fairness_comment": COMMENT,
        "comment_keys": len(COMMENT),
        "comment_pastes": 0,
    }
    conditions = [cohort.condition for cohort in people.cohorts]
    quizzes = [quiz_questions([at]) for at in conditions]
    right = pd.DataFrame({ask.name: ask.answer for ask in quiz} for quiz in quizzes)
    tutorial: Values = {name: right[name].to_numpy()[people.cohort] for name in right.columns} | {
        "nickname": "Synthetic",
        "avatar": rng.choice(AVATARS, n),
        "quiz_attempts": 1,
        "quiz_passed": True,
    }
    if conditions[0].procedure.grouping == "gender":
        tutorial["gender"], answers["gender"] = people.column("applicant_group"), np.nan
    consent = {
        "consented": True,
        "answered_utc": START.isoformat(),
        "text_sha256": hashlib.sha256(NOTICE.encode()).hexdigest(),
        "honeypot_filled": False,
        "recaptcha_status": "off",
    }
    debrief = {"withdrawn": False}
    return {"consent": consent, "tutorial": tutorial, "survey": answers, "debrief": debrief}


def one_round(people: People, rounds: Rounds, index: int, rng: np.random.Generator) -> Values:
    if index >= len(rounds.action):
        return {}
    action, level = rounds.action[index], rounds.level[index]
    applied, cells = action >= APPLY, len(people.design.cells)
    counts = np.full((len(crowd.COUNT_NAMES), len(people)), np.nan)
    # Both groups of a cell see the same crowd, so the first group's cohorts speak for the cells.
    for cell, cohort in enumerate(people.cohorts[:cells]):
        viewers, at = np.flatnonzero(applied & (people.cohort % cells == cell)), cohort.condition
        bank = rounds.shifts[viewers] if at.lender.learns else at.procedure.treatment
        counts[:, viewers] = crowd.draw_counts(at.rules, bank, level[viewers], rng).T
    charts = dict(zip(crowd.COUNT_NAMES, counts, strict=True))
    chosen = {
        "action": np.array(ACTIONS).astype(object)[action],
        "level_before": rounds.level_before[index],
        "level": level,
        "balance": rounds.balance[index],
        "decision_seconds": rng.lognormal(2, 0.6, len(people)).round(1),
    }
    return {
        **{name: np.where(action != UNPLAYED, at, np.nan) for name, at in chosen.items()},
        "approved": np.where(applied, rounds.approved[index], np.nan),
        "crowd_size": crowd.crowd_size(charts),
        **{name: np.where(crowd.is_shown(name, level), at, np.nan) for name, at in charts.items()},
        **{name: values[index] for name, values in rounds.added.items()},
    }


def own_answers(people: People, rng: np.random.Generator) -> Values:
    """The columns of the researcher's own scales, and of their fields that a model takes."""
    claims = read_hypotheses(people.design)
    sds, n = declared_sds(claims), len(people)
    answers: Values = {}
    for name, outcome in people.design.outcomes.items():
        if name in FITTED or outcome.of_play:
            continue
        scores = people.scores(name, rng, sds.get(name))
        if outcome.scale:
            answers |= item_answers(outcome.scale, scores, rng)
        else:
            answers[name] = scores.round(4)
    for name in people.design.own_fields:
        if name not in answers and any(name in claim.covariates for claim in claims):
            answers[name] = rng.normal(size=n).round(4)
    return answers
