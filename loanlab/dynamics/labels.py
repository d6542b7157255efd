"""What the figures, tables and sentences call a column or a policy, and how they print a number."""

_LABELS = {
    "none": "No criterion",
    "max_profit": "Maximum profit",
    "equal_false_positive_rate": "Equal false-positive rate",
    "size": "People",
    "share": "Share of all people",
    "profit": "Profit per applicant",
    "score_change": "Change in mean score",
    "mean_score_change": "Change in mean score",
    "peak_rate": "Best selection rate",
    "peak_change": "Change at best",
    "harm_from_rate": "Scores fall above",
}
PERCENTAGES = ("share", "selection_rate", "leaving_rate", "peak_rate", "harm_from_rate")
FORMATS = dict.fromkeys(PERCENTAGES, ".1%") | {
    "size": ",.0f",
    "mean_score": "z.1f",
    "threshold": "z.2f",
    "profit": "z.2f",
    "score_change": "+z.1f",
    "mean_score_change": "+z.2f",
    "peak_change": "+z.2f",
}


def label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " ").capitalize())
