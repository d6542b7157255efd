"""Say in sentences what a model's results show.

Numbers are compared as the tables print them, so that a sentence cannot contradict its table.
"""

import pandas as pd

from loanlab.dynamics.labels import FORMATS, label
from loanlab.dynamics.models import EFFECTS, MITIGATIONS


def last_period(history: pd.DataFrame) -> pd.DataFrame:
    return history.query("period == period.max()")


def lowest_scoring(history: pd.DataFrame) -> str:
    """The group with the lowest mean score at the start."""
    return str(history[history["period"] == 0].sort_values("mean_score")["group"].iloc[0])


def of_impact(history: pd.DataFrame) -> list[str]:
    group = lowest_scoring(history)
    found = [f"{_lowest_at_start(history)}."]
    for policy, rows in history[history["group"] == group].groupby("policy", sort=False):
        first, second, last = (rows.round(10).iloc[position] for position in (0, 1, -1))
        found.append(
            f"{label(str(policy))} first lends to {first['selection_rate']:.1%} of it. Its mean "
            f"score {_moves(second['score_change'], 'mean_score_change')} in one step. Counted "
            f"to period {last['period']:,}, it {_moves(last['score_change'])}."
        )
    return found


def of_curves(curves: pd.DataFrame) -> list[str]:
    """What one step of lending can do to each group's mean score."""
    found = []
    for group, changes in curves.groupby("group", sort=False)["mean_score_change"]:
        shown = _printed(changes, "mean_score_change")
        rise = f"raise it by up to {shown.max():.2f}"
        fall = f"lower it by up to {-shown.min():.2f}"
        reach = {
            (True, True): f"can {rise}, or {fall}",
            (True, False): f"can {rise}, and cannot lower it",
            (False, True): f"cannot raise it, and can {fall}",
            (False, False): "cannot move it",
        }[shown.max() > 0, shown.min() < 0]
        found.append(f"The mean score of group “{group}”: one step of lending {reach}.")
    return found


def of_fading(fade: float) -> str:
    if fade == 0:
        return "Loans never fade: a score stays where the last loan left it."
    return (
        f"Old loans fade: before each decision, {100 * fade:g}% of people go back to the scores "
        "that they started with."
    )


def of_retention(history: pd.DataFrame) -> list[str]:
    found = []
    for policy, rows in history.groupby("policy", sort=False):
        shares = rows.pivot(index="period", columns="group", values="share")
        start, end = _printed(shares.iloc[0], "share"), _printed(shares.iloc[-1], "share")
        outcome = "every group keeps its share"
        if (end < start).any():
            group = str((end / start)[end < start].idxmin())
            outcome = f"group “{group}” falls from {start[group]}% to {end[group]}% of all people"
        found.append(f"{label(str(policy))}: {outcome}.")
    return found


def of_combined(history: pd.DataFrame) -> list[str]:
    rows = history[history["group"] == lowest_scoring(history)]
    final = last_period(rows).set_index("policy")
    score, share = (_printed(final[measure], measure) for measure in ("score_change", "share"))
    start = _printed(rows["share"], "share").iloc[0]
    (lower_score, of_score), (lower_share, of_share) = map(_against_each_alone, (score, share))
    verdict = ("do not compound here", "compound in part", "compound")[lower_score + lower_share]

    def outcome(policy: str) -> str:
        return f"its mean score {_moves(score[policy])}, and its share ends at {share[policy]}%."

    return [
        f"{_lowest_at_start(history)}, and {start}% of all people.",
        *(f"{label(name)}: {outcome(name)}" for name in EFFECTS),
        f"The effects {verdict}: with both, its score ends {of_score}, and its share {of_share}.",
        *(f"{label(name)}: {outcome(name)}" for name in MITIGATIONS),
    ]


def _against_each_alone(final: "pd.Series[float]") -> tuple[bool, str]:
    """Whether both effects leave a measure lower than either does alone, and how to say it."""
    both, alone = final["both_effects"], final[["scores_alone", "leaving_alone"]]
    if both < alone.min():
        return True, "lower than with either alone"
    if both > alone.max():
        return False, "higher than with either alone"
    if same := [label(str(name)).lower() for name in alone.index[alone == both]]:
        return False, f"the same as with {' or '.join(same)}"
    lowest, highest = (label(str(name)).lower() for name in alone.sort_values().index)
    return False, f"lower than with {highest} but higher than with {lowest}"


def _lowest_at_start(history: pd.DataFrame) -> str:
    means = history[history["period"] == 0].groupby("group")["mean_score"].first()
    shown = _printed(means, "mean_score")
    joint = "joint " if (shown == shown.min()).sum() > 1 else ""
    return f"Group “{lowest_scoring(history)}” starts with the {joint}lowest mean score"


def _printed(values: "pd.Series[float]", measure: str) -> "pd.Series[float]":
    """Rounded as a table shows them. A share comes back in percent, such as 34.8."""
    shown = values.round(10).map(lambda value: format(value, FORMATS[measure]))
    return shown.str.removesuffix("%").astype(float)


def _moves(change: float, measure: str = "score_change") -> str:
    size = format(change, FORMATS[measure]).lstrip("+-")
    return f"{'rises' if change > 0 else 'falls'} by {size}" if float(size) else "holds"
