"""Who gets which cell: permuted blocks within groups, in two stages.

The early factors are assigned before the tutorial. The others are assigned when the task begins,
within each early cell, so that those who leave in between do not unbalance them.
"""

from typing import NamedTuple

import numpy as np

from loanlab.core.arrays import Integers
from loanlab.core.design import Design
from loanlab.core.draws import Stream, generator
from loanlab.core.factors import Cell, cross


class Assigned(NamedTuple):
    """Each has shape (people,)."""

    cell: Integers
    """A place in the design's cells."""
    position: Integers
    """The place in the permuted blocks of the second stage."""


def stage_cells(design: Design, early: bool) -> list[Cell]:
    return cross(tuple(factor for factor in design.factors if factor.is_early == early))


def permuted_blocks(cells: int, repeats: int, blocks: int, rng: np.random.Generator) -> Integers:
    """Cell numbers in order of arrival. Each block holds every cell `repeats` times."""
    return rng.permuted(np.tile(np.arange(cells), (blocks, repeats)), axis=1).ravel()


def assign(design: Design, early: bool, seed: int, stratum: int, position: int) -> Cell:
    """One stage's levels for a stratum's `position`-th arrival, counted from 0."""
    cells, repeats = stage_cells(design, early), design.experiment.cell_repeats
    block, place = divmod(position, len(cells) * repeats)
    rng = generator(seed, Stream.EARLY_ASSIGNMENT if early else Stream.ASSIGNMENT, stratum, block)
    return cells[int(permuted_blocks(len(cells), repeats, 1, rng)[place])]


def assign_all(design: Design, group: Integers, rng: np.random.Generator) -> Assigned:
    """Both stages at once, for synthetic people who arrive in this order."""
    first, second = stage_cells(design, early=True), stage_cells(design, early=False)
    repeats, early = design.experiment.cell_repeats, np.zeros_like(group)
    if len(first) > 1:
        early = _within(group, len(first), repeats, rng).cell
    late = _within(group * len(first) + early, len(second), repeats, rng)
    places = [[design.cells.index(one | other) for other in second] for one in first]
    return Assigned(np.array(places)[early, late.cell], late.position)


def _within(strata: Integers, cells: int, repeats: int, rng: np.random.Generator) -> Assigned:
    assigned = Assigned(np.empty_like(strata), np.empty_like(strata))
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        blocks = len(members) // (cells * repeats) + 1
        assigned.cell[members] = permuted_blocks(cells, repeats, blocks, rng)[: len(members)]
        assigned.position[members] = np.arange(len(members))
    return assigned
