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
UNDERSTANDING = [
    "I understood why my applications were approved or denied.",
    "I knew what I could do to get a better result.",
    "The decisions seemed arbitrary to me.",
]
VOICE = [
    "I could do something about a decision that I thought was wrong.",
    "The bank was willing to hear my side.",
    "I simply had to accept whatever was decided.",
]
RELIANCE = [
    "I would apply to this bank for a real loan.",
    "I would recommend this bank to a friend.",
    "I would rather have my application decided in another way.",
]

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
    # Examples to copy. Their scales are ours and not validated, and their effects are guesses.
    loan(
        "explanations",
        "Example: does an explanation make the AI seem fairer?",
        factors={"explanation": ["none", "score", "counterfactual", "full"]},
        scales={"understanding": {"items": UNDERSTANDING, "reversed": [3]}},
        hypotheses={
            "H1": {
                "outcome": "understanding",
                "term": "explanation[counterfactual]",
                "effect": 1.2,
                "sd": 2.5,
            },
            "H2": {
                "outcome": "perceived_fairness",
                "term": "fair_ai:explanation[full]",
                "effect": 4.0,
            },
        },
    ),
    loan(
        "appeals",
        "Example: does a right to appeal keep people applying?",
        start_coins=700,  # enough for someone who appeals every denial in vain
        factors={"appeals": [False, True]},
        scales={"voice": {"items": VOICE, "reversed": [3]}},
        hypotheses={
            "H1": {"outcome": "voice", "term": "appeals[True]", "effect": 1.0, "sd": 2.5},
            "H2": {"outcome": "retention", "term": "appeals[True]", "effect": 1.0},
        },
    ),
    loan(
        "human_or_ai",
        "Example: is a biased person judged like a biased AI?",
        factors={"decider": ["ai", "human", "ai_with_review"]},
        scales={"reliance": {"items": RELIANCE, "reversed": [3]}},
        hypotheses={
            "H1": {"outcome": "reliance", "term": "decider[human]", "effect": 1.0, "sd": 2.5},
            "H2": {
                "outcome": "perceived_fairness",
                "term": "fair_ai:decider[human]",
                "effect": 3.0,
            },
        },
    ),
    loan(
        "learning_bank",
        "Example: a bank that learns from its applicants",
        lender="learning",
        hypotheses={"H1": {"outcome": "retention", "term": "disadvantaged", "effect": -1.0}},
    ),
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
