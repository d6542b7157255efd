"""What a participant sees after applying: the result and the four charts.

The tutorial shows its examples through the same functions and templates as the game.
"""

from collections.abc import Collection, Mapping
from html import escape
from itertools import product
from typing import NamedTuple

from markupsafe import Markup

from loanlab.core.language import _, format_count
from loanlab.loan.crowd import DECISIONS, SIDES, is_shown
from loanlab.loan.persona import GROUP_TITLES
from loanlab.loan.rules import Rules, lowest_score, score_range
from loanlab.web.flowchart import Row, flowchart


class Result(NamedTuple):
    """For `loanlab/result.html`."""

    improving: bool
    improved: bool
    score: str
    approved: bool
    balance_before: int
    balance: int
    appealed: bool = False
    overturned: bool = False


class Charts(NamedTuple):
    """For `loanlab/overview.html` and `loanlab/closeup.html`."""

    crowd_size: str
    overview: Markup
    closeup: Markup


def result_of(
    rules: Rules, improving: bool, level_before: int, level: int, approved: bool, balance: int
) -> Result:
    balance_before = balance - rules.net_coins(improving, approved)
    return Result(
        improving, level > level_before, score_range(level), approved, balance_before, balance
    )


def charts_of(
    rules: Rules,
    groups: tuple[str, str],
    own_group: str,
    level: int,
    counts: Mapping[str, int],
    shown: Collection[str],
) -> Charts:
    """`shown` names the groups that get a chart. Nothing is told of another, not even its size."""
    charted = {side: group for side, group in zip(SIDES, groups, strict=True) if group in shown}
    high = lowest_score(rules.high_level)
    overview = {"high": f"{high}+", "low": _("Below {score}", score=high)}
    closeup = {
        band: score_range(level + step)
        for band, step in {"above": 1, "own": 0, "below": -1}.items()
        if is_shown(f"a_{band}_approved", level)
    }
    marks = {
        "high" if level >= rules.high_level else "low": _("your score"),
        "own": _("your level"),
    }

    def figure(side: str, group: str, names: dict[str, str]) -> Markup:
        is_own = group == own_group
        bands = [
            Row(
                name,
                counts[f"{side}_{band}_approved"],
                counts[f"{side}_{band}_denied"],
                marks.get(band, "") if is_own else "",
            )
            for band, name in names.items()
        ]
        return _figure(group, is_own, bands)

    def pair(names: dict[str, str]) -> Markup:
        return Markup().join(figure(side, group, names) for side, group in charted.items())

    size = sum(
        counts[f"{side}_{band}_{decision}"]
        for side, band, decision in product(charted, overview, DECISIONS)
    )
    return Charts(format_count(size), pair(overview), pair(closeup))


def _figure(group: str, is_own: bool, bands: list[Row]) -> Markup:
    title = _(GROUP_TITLES[group])
    mark = f'<span class="yours">{escape(_("Your group"))}</span>' if is_own else ""
    return Markup(
        f'<figure class="chart"><figcaption><span class="group {group}">{escape(title)}</span>'
        f"{mark}</figcaption>{flowchart(bands, title)}</figure>"
    )
