"""What a participant sees after applying: the result and the four charts.

The tutorial shows its examples through the same functions and templates as the game.
"""

from collections.abc import Mapping
from html import escape
from itertools import product
from typing import Any

from markupsafe import Markup

from loanlab.core.language import _, format_count
from loanlab.loan.condition import Condition
from loanlab.loan.crowd import DECISIONS, SIDES, is_shown
from loanlab.loan.persona import GROUP_TITLES
from loanlab.loan.rules import lowest_score, score_range
from loanlab.web.flowchart import ScoreBand, flowchart


def result_of(
    condition: Condition,
    improving: bool,
    level_before: int,
    level: int,
    approved: bool,
    overturned: bool | None,
    balance: int | None = None,
) -> dict[str, Any]:
    """For `loanlab/result.html`. Without the `balance` that it left, it is a first application."""
    rules, appeals, appealed = condition.rules, condition.switches.appeals, overturned is not None
    gain = rules.net_coins(improving, approved)
    gain += appeals.net_coins(rules, overturned) if appealed else 0
    balance_before = rules.start_coins if balance is None else balance - gain
    return {
        "improving": improving,
        "improved": level > level_before,
        "score": score_range(level),
        "approved": approved,
        "appealed": appealed,
        "overturned": overturned,
        "balance_before": balance_before,
        "balance": balance_before + gain,
    }


def charts_of(
    condition: Condition, own_group: str, level: int, counts: Mapping[str, int]
) -> dict[str, Any]:
    """For `loanlab/overview.html` and `loanlab/closeup.html`.

    Nothing is told of a group that gets no chart, not even its size.
    """
    groups, high_level = condition.procedure.groups, condition.rules.high_level
    shown = condition.switches.charts.groups_shown(groups, own_group)
    charted = {side: group for side, group in zip(SIDES, groups, strict=True) if group in shown}
    high = lowest_score(high_level)
    overview = {"high": f"{high}+", "low": _("Below {score}", score=high)}
    closeup = {
        band: score_range(level + step)
        for band, step in {"above": 1, "own": 0, "below": -1}.items()
        if is_shown(f"a_{band}_approved", level)
    }
    own_marks = {"high" if level >= high_level else "low": _("your score"), "own": _("your level")}

    def figure(side: str, group: str, names: dict[str, str]) -> Markup:
        title, marks = _(GROUP_TITLES[group]), own_marks if group == own_group else {}
        bands = []
        for band, name in names.items():
            approved, denied = (counts[f"{side}_{band}_{decision}"] for decision in DECISIONS)
            bands.append(ScoreBand(name, approved, denied, marks.get(band, "")))
        yours = f'<span class="yours">{escape(_("Your group"))}</span>' if marks else ""
        return Markup(
            f'<figure class="chart"><figcaption><span class="group {group}">{escape(title)}</span>'
            f"{yours}</figcaption>{flowchart(bands, title)}</figure>"
        )

    def pair(names: dict[str, str]) -> Markup:
        return Markup().join(figure(side, group, names) for side, group in charted.items())

    size = sum(counts["_".join(cell)] for cell in product(charted, overview, DECISIONS))
    return {"crowd_size": format_count(size), "overview": pair(overview), "closeup": pair(closeup)}
