"""What consent, instructions and debrief may tell a participant. No chance or arm is among it.

A fact is given only if it holds in every cell that the person can still be in. So consent cannot
quote the first cell's number to everyone: where cells differ, the variable is not defined.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from babel.lists import format_list
from otree.models import Participant

from loanlab.core import gdpr
from loanlab.core.config import Config
from loanlab.core.design import Design
from loanlab.core.language import Phrasebook, _, phrasebook
from loanlab.core.study import Ending, Study
from loanlab.experiments import hides_versions
from loanlab.loan import demographics
from loanlab.loan.condition import Condition, format_coins
from loanlab.loan.experiment import LOAN
from loanlab.loan.mechanics.beliefs import prize_chance
from loanlab.loan.procedure import Procedure
from loanlab.loan.rules import lowest_score, score_range
from loanlab.web import cells, rating
from loanlab.web.applicant import condition_of, conditions_like

Facts = dict[str, Any]
PRIZE_EXAMPLES = [
    (belief / 100, prize_chance(belief, True), prize_chance(belief, False))
    for belief in range(0, 101, 20)
]


class Prize(NamedTuple):
    """The round that was drawn for a paid belief, and what came of it."""

    round_number: int
    estimate: float
    approved: bool
    chance: float
    won: bool


def study_facts(participant: Participant) -> Facts:
    """For consent and debrief: the study, all versions of its experiment, and this person's."""
    design = cells.design_for(participant)
    if design.experiment is LOAN:
        own = loan_facts(participant) | _bonus_sum(participant)
    else:
        own = {"task_count": len(rating.tasks_of(participant._session_code))}
    return _facts_of_design(design, phrasebook()) | own


def loan_facts(participant: Participant) -> Facts:
    cell = cells.cell_of(participant).items()
    return dict(_agreed_loan_facts(cells.design_for(participant), phrasebook(), *cell))


def privacy_facts(config: Config) -> Facts:
    """On data protection, and on the questions about who someone is."""
    study, has_survey = Study.from_config(config), "survey" in config["app_sequence"]
    asked = [question.name for question in demographics.asked_in(study)] if has_survey else []
    sensitive = demographics.needing_a_yes(study) if has_survey else []
    if has_survey and Procedure.from_config(config).grouping == "gender":  # the tutorial asks it
        asked = list(dict.fromkeys(["gender", *asked]))
    notice = {key: getattr(study, key).strip() for key in gdpr.NOTICE_KEYS}
    return notice | {
        "follows_gdpr": study.follows_gdpr,
        "has_notice": any(notice.values()),
        "asks_demographics": bool(asked),
        "asks_all_demographics": len(asked) == len(demographics.TOPICS),
        "demographic_topics": _listed(asked),
        "sensitive_topics": _listed(sensitive),
    }


def _listed(names: list[str]) -> str:
    return format_list([_(demographics.TOPICS[name]) for name in names], locale=phrasebook().locale)


# The caches below have the phrasebook in their key, because some facts are words.
@lru_cache(maxsize=256)
def _facts_of_design(design: Design, _words: Phrasebook) -> Facts:
    study, app = Study.from_config(design.config), design.experiment.app
    facts = {
        "institution": study.institution,
        "contact": study.contact,
        "protocol": study.protocol,
        "minutes": study.expected_minutes,
        "base_pay": study.local_money.format(study.base_pay_cents(Ending.FINISHED)),
        "experiment_summary": f"{app}/summary.html",
        "experiment_explanation": f"{app}/explanation.html",
        "has_own_versions": hides_versions(design),
        **privacy_facts(design.config),
    }
    if design.experiment is not LOAN:
        return facts | {"by_gender": False}
    return facts | _across_loan_cells(study, design)


def _across_loan_cells(study: Study, design: Design) -> Facts:
    games = conditions_like(design)
    highest = [game.highest_bonus_cents for game in games]
    fixed = [game.rules.fixed_bonus for game in games]
    has_cap = any(game.procedure.max_quiz_attempts for game in games)
    return {
        "highest_bonus_from": study.local_money.format(min(highest)),
        "highest_bonus_to": study.local_money.format(max(highest)),
        "fixed_bonus_for_all": all(fixed),
        "fixed_bonus_for_some": any(fixed),
        "some_ai_is_biased": any(game.rules.approval_bias > 0 for game in games),
        "some_hear_of_an_officer": any(game.switches.decider.decider != "ai" for game in games),
        "some_can_appeal": any(game.switches.appeals.appeals for game in games),
        "some_banks_learn": any(game.lender.learns for game in games),
        "all_banks_learn": all(game.lender.learns for game in games),
        "quiz_can_end_study": has_cap and "tutorial" in design.config["app_sequence"],
        "quiz_exit_is_paid": study.base_pay_cents(Ending.FAILED_QUIZ) > 0,
    }


@lru_cache(maxsize=4096)
def _agreed_loan_facts(design: Design, _words: Phrasebook, *cell: tuple[str, Any]) -> Facts:
    first, *others = map(_facts_of_game, conditions_like(design, *cell))
    return {name: fact for name, fact in first.items() if all(o.get(name) == fact for o in others)}


def _facts_of_game(game: Condition) -> Facts:
    rules, procedure, money = game.rules, game.procedure, game.money
    amount, coins = money.format_rate(rules.bonus_dollars), format_coins(rules.bonus_coins)
    return {
        "max_rounds": rules.max_rounds,
        "start_coins": rules.start_coins,
        "application_cost": rules.application_cost,
        "approval_reward": rules.approval_reward,
        "improvement_cost": rules.improvement_cost,
        "with_improvement": game.teaches_improvement,
        "high_score": lowest_score(rules.high_level),
        "first_high_level": score_range(rules.high_level),
        "last_low_level": score_range(rules.high_level - 1),
        "by_gender": procedure.grouping == "gender",
        "groups": tuple(map(_, procedure.groups)),
        "score_matters": rules.approval_step > 0,
        "bank_learns": game.lender.learns,
        "bonus_rate": _("{amount} for every {coins}", amount=amount, coins=coins),
        "is_in_cents": money.currency in ("USD", "EUR"),
        "highest_bonus": money.format(game.highest_bonus_cents),
        "belief_prize": money.format(game.prize_cents),
        "prize_examples": PRIZE_EXAMPLES,
        **{name: fact for mechanic in game.switches for name, fact in mechanic.facts().items()},
        "fixed_bonus": rules.fixed_bonus,
    }


def _bonus_sum(participant: Participant) -> Facts:
    """How the bonus follows from the coins, unless a withdrawal has deleted them."""
    coins = participant._vars.get("balance")
    if coins is None:
        return {}
    game = condition_of(participant)
    bonus = game.money.format(game.cents_for_coins(coins))
    return {"final_coins": coins, "bonus_for_coins": bonus, "prize": _prize(participant)}


def _prize(participant: Participant) -> Prize | None:
    if (number := participant._vars.get("prize_round")) is None:
        return None
    drawn = participant.get_player(LOAN.app, number)
    chance = prize_chance(drawn.belief, drawn.approved)
    return Prize(number, drawn.belief / 100, drawn.approved, chance, participant._vars["prize_won"])
