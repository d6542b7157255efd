"""Factors, and the cells that they make."""

from dataclasses import dataclass
from itertools import product
from typing import Any

FactorLevel = bool | int | float | str
Cell = dict[str, Any]
"""A level for each of some factors: a few overrides of the session config."""


@dataclass(frozen=True)
class Factor:
    key: str
    levels: tuple[FactorLevel, ...]
    """The first is the one that the others are compared with."""
    stored_as: str
    """Its name in `participant.vars`, and after `participant.` in the export."""
    column: str
    """Its name in the tidy files: the key, unless an outcome has that name."""
    is_early: bool = False
    """The tutorial shows it, so it is assigned before the tutorial."""

    @property
    def is_numeric(self) -> bool:
        return type(self.levels[0]) in (int, float)

    @property
    def header(self) -> str:
        return f"participant.{self.stored_as}"


def cross(factors: tuple[Factor, ...]) -> list[Cell]:
    """Every combination of levels. The last factor changes fastest; no factors make one cell."""
    keys = [factor.key for factor in factors]
    return [dict(zip(keys, at, strict=True)) for at in product(*(f.levels for f in factors))]


def describe_cell(cell: Cell) -> str:
    return ", ".join(f"{key}={level}" for key, level in cell.items())
