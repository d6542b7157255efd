"""The variants of the study. docs/config.md explains each key; the admin can edit them all."""

from typing import Any

from loanlab.configs import DEFAULTS, LOAN, PARTICIPANT_COLUMNS, SHORTLISTING, access

LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "USD"

SESSION_CONFIG_DEFAULTS = DEFAULTS | {
    # The consent page shows these three. Fill them in before you recruit.
    "institution": "[your institution]",
    "contact": "[your contact address]",
    "protocol": "[your protocol number]",
    "language": LANGUAGE_CODE,
    "currency": REAL_WORLD_CURRENCY_CODE,
    "num_demo_participants": 4,
}


def loan(name: str, display_name: str, **changes: Any) -> dict[str, Any]:
    """The paper's study 1, with some keys changed."""
    apps = ["consent", "tutorial", "loan_game", "survey", "debrief"]
    config = {"name": name, "display_name": display_name, "app_sequence": apps}
    return LOAN.config(SESSION_CONFIG_DEFAULTS, **config | changes)


def shortlisting(name: str, display_name: str, **changes: Any) -> dict[str, Any]:
    """The second experiment, with some keys changed."""
    apps = ["consent", "shortlisting", "debrief"]
    config = {"name": name, "display_name": display_name, "app_sequence": apps}
    terms = {"expected_minutes": 15, "participation_fee": 3.0}
    return SHORTLISTING.config(SESSION_CONFIG_DEFAULTS, **config | terms | changes)


STUDY3 = {"grouping": "gender", "bonus_dollars": 1.5, "fixed_bonus": True}

SESSION_CONFIGS = [
    loan("study1", "Study 1: red and blue groups"),
    loan("study1_fair", "Study 1, fair AI only", treatment="fair"),
    loan("study1_unfair", "Study 1, unfair AI only", treatment="unfair"),
    loan("study2", "Study 2: improving gets harder or easier", improvement="random"),
    loan("study2_easy_to_hard", "Study 2, easy to hard only", improvement="easy_to_hard"),
    loan("study2_hard_to_easy", "Study 2, hard to easy only", improvement="hard_to_easy"),
    loan("study3", "Study 3: gender groups, fixed bonus", **STUDY3),
    loan("study3_fair", "Study 3, fair AI only", **STUDY3, treatment="fair"),
    loan("study3_unfair", "Study 3, unfair AI only", **STUDY3, treatment="unfair"),
    loan("no_improvement", "No improvement: apply or stop", improvement="none"),
    loan("game_preview", "Preview: the game alone", app_sequence=["loan_game"]),
    shortlisting("shortlisting", "Shortlisting: fairness and trust"),
]

PARTICIPANT_FIELDS = [*PARTICIPANT_COLUMNS]
REAL_WORLD_CURRENCY_DECIMAL_PLACES = 2  # loanlab rounds to each session's own currency
USE_POINTS = False
AUTO_TABULATE_PAYOFFS = False  # the bonus is set once, on the participant

ADMIN_USERNAME = "admin"
# Secrets come from the environment or the data folder, never from this file: see docs/hosting.md.
SECRET_KEY, ADMIN_PASSWORD, AUTH_LEVEL, DEBUG = access()
