"""The loan study's survey.

The wording is quoted from Appendix B of Gemalmaz and Yin (arXiv:2410.03126). Ours are the gender
question, the attention check, "Prefer not to say", and the two places that are not states.
"""

from loanlab.core.language import N_
from loanlab.core.questionnaire import AGREEMENT, Item, Question, Scale, numbered

UNDISCLOSED = "Prefer not to say"


def _options(*labels: str) -> dict[str, str]:
    return {label: label for label in (*labels, UNDISCLOSED)}


GENDER = Question(
    "gender",
    "What is your gender?",
    {"male": "Male", "female": "Female", "other": "Another identity", "undisclosed": UNDISCLOSED},
)
AGE = Question(
    "age",
    "What is your age?",
    _options(
        "18-24 years old",
        "25-34 years old",
        "35-44 years old",
        "45-54 years old",
        "55-64 years old",
        "65-74 years old",
        "75 years or older",
    ),
)
RACE = Question(
    "race",
    "Which race or ethnicity best describes you? (Please choose only one.)",
    _options(
        "American Indian or Alaskan Native",
        "Asian / Pacific Islander",
        "Black or African American",
        "Hispanic",
        "White / Caucasian",
        "Multiple ethnicity/ Other",
    ),
)
STATE = Question(
    "state",
    "Please select the state you are in:",
    _options(
        "Alabama", "Alaska", "Arizona", "Arkansas", "California", "Colorado", "Connecticut",
        "Delaware", "District of Columbia", "Florida", "Georgia", "Hawaii", "Idaho", "Illinois",
        "Indiana", "Iowa", "Kansas", "Kentucky", "Louisiana", "Maine", "Maryland", "Massachusetts",
        "Michigan", "Minnesota", "Mississippi", "Missouri", "Montana", "Nebraska", "Nevada",
        "New Hampshire", "New Jersey", "New Mexico", "New York", "North Carolina", "North Dakota",
        "Ohio", "Oklahoma", "Oregon", "Pennsylvania", "Rhode Island", "South Carolina",
        "South Dakota", "Tennessee", "Texas", "Utah", "Vermont", "Virginia", "Washington",
        "West Virginia", "Wisconsin", "Wyoming", "Somewhere else",
    ),
)  # fmt: skip
PARTY = Question(
    "party",
    "In general, would you describe your political party of affiliation as:",
    _options("Democrat", "Republican", "Independent"),
)
POLITICAL_VIEW = Question(
    "political_view",
    "In general, would you describe your political view as:",
    _options(
        "Very liberal",
        "Liberal",
        "Somewhat liberal",
        "Moderate",
        "Somewhat conservative",
        "Conservative",
        "Very conservative",
    ),
)
EDUCATION = Question(
    "education",
    "What is the highest degree or level of school you have completed "
    "(if currently enrolled, highest degree received)?",
    _options(
        "No schooling completed",
        "Nursery school to 8th grade",
        "Some high school, no diploma",
        "High school graduate, diploma or the equivalent (for example: GED)",
        "Some college credit, no degree",
        "Trade/technical/vocational training",
        "Associate degree",
        "Bachelor’s degree",
        "Master’s degree",
        "Professional degree",
        "Doctorate degree",
    ),
)
DEMOGRAPHICS = (GENDER, AGE, RACE, STATE, PARTY, POLITICAL_VIEW, EDUCATION)

AGREEMENT_INSTRUCTION = N_(
    "For the rest of the statements below about you (until the end of the survey), "
    "please indicate how much you agree with it."
)
SENSITIVITY = Scale(
    "sensitivity",
    "Fairness sensitivity",
    "adapted by Gemalmaz and Yin from their 2022 study",
    numbered(
        "sensitivity",
        "It is very important to me that an AI system making decisions about people is fair "
        "(i.e., it treats everyone fairly and does not discriminate).",
        "I would only use an AI system if it is fair to everyone.",
        "I would stop using an AI system if it is unfair, even if it tends to be in favor of me.",
        "When I decide whether to use an AI system or not, "
        "I seldom think about whether the system is fair.",
        reversed=[4],
    ),
)
RISK = Scale(
    "risk",
    "Risk attitude",
    "adapted by Gemalmaz and Yin from Kam (2012)",
    numbered(
        "risk",
        "If I were betting on horses and were a big winner in the third or fourth race, "
        "I would be more likely to stop playing and take my winnings.",
        "I like to do frightening things.",
        "I like new and exciting experiences, even if I have to break the rules.",
        "I prefer friends who are exciting and unpredictable.",
        "In general, it is very easy for me to accept taking risks.",
        reversed=[1],
    ),
)
EMPATHY = Scale(
    "empathy",
    "Empathy",
    "adapted by Gemalmaz and Yin from Spreng et al. (2009)",
    numbered(
        "empathy",
        "I remain unaffected when someone close to me is happy.",
        "I enjoy making other people feel better.",
        "I get a strong urge to help when I see someone who is upset.",
        "When I see someone being treated unfairly, I do not feel very much pity for them.",
        "When I see someone being taken advantage of, I feel kind of protective towards them.",
        reversed=[1, 4],
    ),
)
FAIRNESS = Scale(
    "perceived_fairness",
    "Perceived fairness",
    "adapted by Gemalmaz and Yin from Wang, Harper and Zhu (2020)",
    numbered(
        "fairness",
        "The bank’s AI system is fair.",
        "The bank’s AI system is fair to loan applicants.",
        "The bank’s AI system is fair to manage loan applications.",
        "The decisions that the bank makes as a result of the AI system will be fair.",
        "The bank’s AI system will lead the bank to make great loan lending decisions.",
        "The bank’s AI system will make mistakes.",
        reversed=[6],
    ),
)
SCALES = (SENSITIVITY, RISK, EMPATHY, FAIRNESS)

ATTENTION_ANSWER = 2
ATTENTION_CHECK = Item(
    "attention_check",
    f"To show that you are reading, please select “{AGREEMENT[ATTENTION_ANSWER]}” here.",
)


def comment_verdict(fairness_total: int, cutoff: int) -> str:
    return "unfair" if fairness_total < cutoff else "fair"
