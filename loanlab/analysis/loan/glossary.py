"""What each column of the loan study's results means."""

from dataclasses import replace

from loanlab.analysis.models import MODEL_NAMES, OUTCOMES, TERMS
from loanlab.analysis.people import PEOPLE
from loanlab.analysis.review import REVIEW
from loanlab.core.columns import Column, by_name, one_of
from loanlab.core.questionnaire import Scale
from loanlab.loan.columns import APPLICANT, LOAN_GAME, SURVEY, TUTORIAL
from loanlab.loan.rules import Standing
from loanlab.loan.survey import SCALES


def _score(scale: Scale) -> Column:
    items = ", ".join(f"6 − {item.name}" if item.negative else item.name for item in scale.items)
    return Column(scale.name, int, f"{scale.title}: the sum of {items}. Items {scale.source}.")


GLOSSARY = by_name(
    *PEOPLE.values(),
    *TUTORIAL.values(),
    *SURVEY.values(),
    *LOAN_GAME.values(),
    *REVIEW.values(),
    *map(_score, SCALES),
    Column("study", str, "People with the same rules, groups and scheme. See rules.csv."),
    Column("standing", str, "How the AI treated the person's group.", one_of(*Standing)),
    Column("fair_ai", int, "1 under the fair AI."),
    Column("advantaged", int, "1 for red or male under the unfair AI."),
    Column("disadvantaged", int, "1 for blue or female under the unfair AI."),
    replace(APPLICANT["start_level"], name="initial_level"),
    Column("improvement", int, "Attempts to improve. Empty for someone who left in mid-game."),
    Column("retention", int, "Applications made. Empty for someone who left in mid-game."),
    Column(
        "game_end",
        str,
        "How the game ended.",
        {"stopped": "chose to stop", "all_rounds": "played them all", "left": "closed the tab"},
    ),
    Column("rounds_seen", int, "Applications made, whether or not the game was completed."),
    Column("final_balance", int, "Coins at the end of the game."),
    Column("round", int, "The round, from 1."),
    Column("outcome", str, "What is explained.", OUTCOMES),
    Column("model", str, "The model, named by its treatment terms.", MODEL_NAMES),
    Column("term", str, "The predictor.", TERMS),
    Column("estimate", float, "The least-squares coefficient."),
    Column("ci_low", float, "The low end of the 95% interval: bootstrap, or t for a mean."),
    Column("ci_high", float, "Its high end."),
    Column("n", int, "The number of people."),
    Column("reliable", bool, "The 95% interval leaves out zero."),
    Column("ci90_low", float, "The low end of the 90% bootstrap interval."),
    Column("ci90_high", float, "Its high end."),
    Column("bound", float, "The smallest treatment effect of interest."),
    Column("equivalent", bool, "The 90% interval lies within plus and minus the bound."),
    Column("published_estimate", float, "Gemalmaz and Yin's estimate in the matching study."),
    Column("published_ci_low", float, "The low end of their 95% interval."),
    Column("published_ci_high", float, "Its high end."),
    Column("mean", float, "The mean."),
    Column("sd", float, "The sample standard deviation."),
    Column("question", str, "The demographic question."),
    Column("answer", str, "The answer, in the bands of the paper's Table A1 where it has them."),
    Column("share", float, "The share of those analyzed, from 0 to 1."),
    Column("rule", str, "A key of the session config."),
    Column("value", str, "Its value in this study."),
)
