"""How every report writes a number."""

from collections.abc import Mapping
from math import floor, log10
from typing import Any

import pandas as pd

MISSING = "–"


def number(value: Any, spec: str = "z,.2f") -> str:
    """With a true minus sign."""
    return MISSING if pd.isna(value) else format(value, spec).replace("-", "−")


def decimals_for(low: Any, high: Any) -> int:
    """Two, or more for an interval that they cannot resolve, such as a slope's."""
    is_narrow = pd.notna(low) and 1e-9 < high - low < 0.02
    return 1 - floor(log10(high - low)) if is_narrow else 2


def span(low: Any, high: Any, bound: float | None = None) -> str:
    """No end is rounded so as to hide on which side of zero, or of ±`bound`, it lies."""
    if pd.isna(low):
        return MISSING
    usual = decimals_for(low, high)
    ends = (
        number(end, f",.{max(usual, 4) if round(abs(end), 2) == bound else usual}f")
        for end in (low, high)
    )
    return f"[{', '.join(ends)}]"


def with_interval(
    row: Mapping[Any, Any],
    value: str = "estimate",
    mark: str = "",
    interval: str = "ci",
    bound: float | None = None,
) -> str:
    """Such as "1.20* [0.30, 2.10]", from a row that has `ci_low` and `ci_high`."""
    if pd.isna(row[value]):
        return MISSING
    low, high = row[f"{interval}_low"], row[f"{interval}_high"]
    return f"{number(row[value], f'z,.{decimals_for(low, high)}f')}{mark} {span(low, high, bound)}"


def p_value(p: float) -> str:
    """To three decimals, or as many more as show on which side of .05 it lies."""
    if p < 0.001:
        return "<.001"
    shown = number(min(p, 0.0499), ".4f") if 0.0495 <= p < 0.05 else number(p, ".3f")
    return shown.removeprefix("0")


def p_in_words(p: float) -> str:
    return "p < .001" if p < 0.001 else f"p = {p_value(p)}"


def counted(count: int, one: str = "person", many: str = "people") -> str:
    return f"{count:,} {one if count == 1 else many}"
