"""Synthetic people as they were assigned, and the order in which they meet their banks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loanlab.core.design import Design
from loanlab.loan.game import Integers
from loanlab.loan.lenders import markets_of


class People(NamedTuple):
    """Each has shape (people,)."""

    cell: Integers
    """A place in the design's cells."""
    cohort: Integers
    """A place in the pool's cohorts."""
    position: Integers
    """The place in the permuted blocks."""
    start_level: Integers
    market: Integers
    """Numbered as the pages do. It is 0 under a fixed lender."""
    turn: Integers
    """How many people met the same learning bank before."""
    study: Integers
    """Studies that are played together share no bank."""

    @classmethod
    def joined(cls, studies: Sequence["People"]) -> "People":
        numbered = (each._replace(study=each.study + at) for at, each in enumerate(studies))
        return cls(*map(np.concatenate, zip(*numbered, strict=True)))

    def in_turn(self) -> Iterator[Integers]:
        """Those of one cohort who can play at once, because no two of them share a bank."""
        key = self.turn * (self.cohort.max() + 1) + self.cohort
        order = np.argsort(key, kind="stable")
        yield from np.split(order, np.flatnonzero(np.diff(key[order])) + 1)


def join_markets(design: Design, cell: Integers) -> tuple[Integers, Integers]:
    """The market and the turn of people who arrive in this order."""
    market, turn = np.zeros_like(cell), np.zeros_like(cell)
    for place, markets in enumerate(markets_of(design)):
        if markets:
            members = np.flatnonzero(cell == place)
            turn[members], offset = np.divmod(np.arange(len(members)), len(markets))
            market[members] = markets.start + offset
    return market, turn
