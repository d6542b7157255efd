"""What a participant sees after applying: the result and the four charts.

The tutorial shows its examples through the same functions and templates as the game.
"""

from collections.abc import Mapping
from typing import NamedTuple

from loanlab.loan.crowd import SIDES, crowd_size, is_shown
from loanlab.loan.rules import Rules, lowest_score, score_range
from loanlab.web.flowchart import Band, flowchart


class Result(NamedTuple):
    """For `loanlab/result.html`."""

    improving: bool
    improved: bool
    score: str
    approved: bool
    balance_before: int
    balance: int


class Charts(NamedTuple):
    """For `loanlab/overview.html` and `loanlab/closeup.html`. Each pair is finished HTML."""

    crowd_size: str
    overview: str
    closeup: str


def result_of(
    rules: Rules, improving: bool, level_before: int, level: int, approved: bool, balance: int
) -> Result:
    balance_before = balance - rules.net_coins(improving, approved)
    return Result(
        improving, level > level_before, score_range(level), approved, balance_before, balance
    )


def charts_of(
    rules: Rules, groups: tuple[str, str], own_group: str, level: int, counts: Mapping[str, int]
) -> Charts:
    high = lowest_score(rules.high_level)
    overview = {"high": f"{high}+", "low": f"Below {high}"}
    closeup = {
        band: score_range(level + step)
        for band, step in {"above": 1, "own": 0, "below": -1}.items()
        if is_shown(f"a_{band}_approved", level)
    }

    def bands(side: str, names: dict[str, str]) -> list[Band]:
        return [
            Band(
                name,
                counts[f"{side}_{band}_approved"],
                counts[f"{side}_{band}_denied"],
                band == "own",
            )
            for band, name in names.items()
        ]

    def pair(names: dict[str, str]) -> str:
        return "".join(
            _figure(group, group == own_group, bands(side, names))
            for side, group in zip(SIDES, groups, strict=True)
        )

    return Charts(f"{crowd_size(counts):,}", pair(overview), pair(closeup))


def _figure(group: str, is_own: bool, bands: list[Band]) -> str:
    title = f"{group.capitalize()} applicants"
    mark = '<span class="yours">Your group</span>' if is_own else ""
    return (
        f'<figure class="chart"><figcaption><span class="group {group}">{title}</span>{mark}'
        f"</figcaption>{flowchart(bands, title)}</figure>"
    )
