"""What consent, instructions and debrief may tell a participant. No chance or arm is among it."""

from typing import Any

from otree.models import Participant

from loanlab.core.money import format_dollars, to_cents
from loanlab.core.study import Study
from loanlab.loan.pay import format_bonus_rate, highest_bonus_cents
from loanlab.loan.quiz import teaches_improvement
from loanlab.loan.rules import lowest_score
from loanlab.web import applicant, rater


def study_facts(participant: Participant) -> dict[str, Any]:
    """Template variables, with the experiment's own parts of the consent text and debrief."""
    config = participant.session.config
    study = Study.from_config(config)
    app = next(app for app in config["app_sequence"] if app in EXPERIMENT_FACTS)
    return {
        "institution": study.institution,
        "contact": study.contact,
        "protocol": study.protocol,
        "minutes": study.expected_minutes,
        "base_pay": format_dollars(to_cents(study.participation_fee)),
        "experiment_summary": f"{app}/summary.html",
        "experiment_explanation": f"{app}/explanation.html",
        **EXPERIMENT_FACTS[app](participant),
    }


def loan_facts(participant: Participant) -> dict[str, Any]:
    rules, design, _ = applicant.setup_of(participant)
    return {
        "max_rounds": rules.max_rounds,
        "start_coins": rules.start_coins,
        "application_cost": rules.application_cost,
        "approval_reward": rules.approval_reward,
        "improvement_cost": rules.improvement_cost,
        "with_improvement": teaches_improvement(rules, design),
        "high_score": lowest_score(rules.high_level),
        "by_gender": design.grouping == "gender",
        "groups": design.groups,
        "score_matters": rules.approval_step > 0,
        "group_can_matter": rules.approval_bias > 0,
        "bonus_rate": format_bonus_rate(rules),
        "highest_bonus": format_dollars(highest_bonus_cents(rules)),
        "fixed_bonus": rules.fixed_bonus,
    }


def shortlisting_facts(participant: Participant) -> dict[str, Any]:
    return {"task_count": len(rater.setup_of(participant).tasks)}


# Each experiment's main app, which also holds its summary.html and explanation.html.
EXPERIMENT_FACTS = {"loan_game": loan_facts, "shortlisting": shortlisting_facts}
