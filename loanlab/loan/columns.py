"""The loan study's columns of the wide export."""

from dataclasses import replace
from itertools import product

from loanlab.core.columns import CONSENT, DEBRIEF, Column, answer_to, by_name, one_of
from loanlab.loan import survey
from loanlab.loan.crowd import BANDS, DECISIONS, SIDES
from loanlab.loan.lenders import LOAN_COLUMNS, MARKET_COLUMNS
from loanlab.loan.mechanics import MECHANICS
from loanlab.loan.persona import AVATARS, BUSINESSES, HOMES
from loanlab.loan.procedure import GROUPS, Treatment
from loanlab.loan.rules import Action, Scheme

# participant.NAME
APPLICANT = by_name(
    Column("treatment", str, "Which AI decided. Assigned after the quiz.", one_of(*Treatment)),
    Column(
        "applicant_group", str, "The group played.", one_of(*GROUPS["color"], *GROUPS["gender"])
    ),
    Column("improvement_scheme", str, "How hard it was to improve.", one_of(*Scheme)),
    Column("outside_groups", bool, "Gave another gender, or none, and played a random group."),
    Column("assignment_position", int, "Place in the group's permuted blocks, from 0."),
    Column("start_level", int, "The credit level before round 1, 0 to 10."),
    Column("history_years", int, "The persona's years of credit history."),
    Column("home", str, "Whether the persona rents or owns.", one_of(*HOMES)),
    Column("business", str, "The persona's line of business.", one_of(*BUSINESSES)),
    *(column for mechanic in MECHANICS for column in mechanic.participant.values()),
    *MARKET_COLUMNS.values(),
)

TUTORIAL = by_name(
    Column("nickname", str, "The name given to the persona.", private=True),
    Column("avatar", str, "The picture chosen for the persona.", one_of(*AVATARS)),
    replace(answer_to(survey.GENDER), meaning="Gender, asked here when it decides the group."),
    Column("quiz_denial", str, "Last quiz answer: what a denial does to the balance."),
    Column("quiz_required", str, "Last quiz answer: how many rounds are required."),
    Column("quiz_cost", str, "Last quiz answer: what improving, or else applying, costs."),
    Column("quiz_belief", str, "Last quiz answer: what wins the prize. Only with paid beliefs."),
    Column("quiz_appeal", str, "Last quiz answer: what an appeal costs. Only with appeals."),
    Column("quiz_overview", str, "Last quiz answer: a count from an overview chart."),
    Column("quiz_closeup", str, "Last quiz answer: a share from a close-up chart."),
    Column("quiz_attempts", int, "Attempts at the quiz."),
    Column("quiz_mistakes", str, "The questions missed in each failed attempt, split by `|`."),
    Column("quiz_passed", bool, "1 passed, 0 ran out of attempts."),
)

CHART_COUNTS = by_name(
    *(
        Column(
            f"{side}_{band}_{decision}",
            int,
            f"Chart count: {SIDES[side]} applicants {BANDS[band]}, {decision}.",
        )
        for side, band, decision in product(SIDES, BANDS, DECISIONS)
    )
)

LOAN_GAME = by_name(
    Column("action", str, "The choice. Empty if none was ever made.", one_of(*Action)),
    Column("level_before", int, "The credit level before any attempt to improve, 0 to 10."),
    Column("level", int, "The credit level after it, which the AI used."),
    Column("approved", bool, "The first decision. Empty after a choice to stop."),
    Column("balance", int, "Coins after this round, and after any appeal."),
    Column("decision_seconds", float, "Seconds from reaching this round's page to the choice."),
    Column("crowd_size", int, "The number of applicants in this round's charts."),
    *CHART_COUNTS.values(),
    *(column for mechanic in MECHANICS for column in mechanic.columns.values()),
    *LOAN_COLUMNS.values(),
)

SURVEY_ANSWERS = by_name(
    *(
        replace(answer_to(question), private=question is survey.STATE)
        for question in survey.DEMOGRAPHICS
    ),
    *(answer_to(item) for scale in survey.SCALES for item in scale.items),
    answer_to(survey.ATTENTION_CHECK),
)

SURVEY = by_name(
    Column("comment_verdict", str, "The word in the free-text question.", one_of(*Treatment)),
    Column("fairness_comment", str, "Why the AI seemed fair or unfair.", private=True),
    Column("comment_keys", int, "Keys pressed in the comment box. Empty without JavaScript."),
    Column("comment_pastes", int, "Pastes into the comment box. Empty without JavaScript."),
    Column(
        "sensitive_consent",
        bool,
        "1 agreed to questions on race or politics. Empty where no separate yes is asked.",
        private=True,
    ),
    *SURVEY_ANSWERS.values(),
)

LOAN_APPS = {
    "consent": CONSENT,
    "tutorial": TUTORIAL,
    "loan_game": LOAN_GAME,
    "survey": SURVEY,
    "debrief": DEBRIEF,
}
