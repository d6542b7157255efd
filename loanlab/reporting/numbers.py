"""How every report writes a number."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

MISSING = "–"


def number(value: Any, spec: str = "z,.2f") -> str:
    """With a true minus sign."""
    return MISSING if pd.isna(value) else format(value, spec).replace("-", "−")


def span(low: Any, high: Any, bound: float | None = None) -> str:
    """No end is rounded so as to hide on which side of zero, or of ±`bound`, it lies."""
    if pd.isna(low):
        return MISSING
    ends = (number(end, ",.4f" if round(abs(end), 2) == bound else ",.2f") for end in (low, high))
    return f"[{', '.join(ends)}]"


def with_interval(row: Mapping[Any, Any], value: str = "estimate", mark: str = "") -> str:
    """Such as "1.20* [0.30, 2.10]", from a row that has `ci_low` and `ci_high`."""
    if pd.isna(row[value]):
        return MISSING
    return f"{number(row[value])}{mark} {span(row['ci_low'], row['ci_high'])}"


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
