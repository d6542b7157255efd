"""How every report writes a number."""

from typing import Any

import pandas as pd

MISSING = "–"


def number(value: Any, spec: str = "z,.2f") -> str:
    """With a true minus sign."""
    return MISSING if pd.isna(value) else format(value, spec).replace("-", "−")


def span(low: Any, high: Any) -> str:
    """An end that rounds to zero keeps its sign, which decides whether an effect is reliable."""
    return MISSING if pd.isna(low) else f"[{number(low, ',.2f')}, {number(high, ',.2f')}]"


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
