from collections.abc import Sequence, Set
from typing import Any


def fewest_covering(sets: Sequence[Set[Any]], covered: Set[Any]) -> list[int]:
    """The places of a few sets that hold all that is not `covered`. The first wins a tie."""
    left, chosen = set().union(*sets) - covered, []
    while left:
        gains = [len(each & left) for each in sets]
        chosen.append(gains.index(max(gains)))
        left -= sets[chosen[-1]]
    return chosen
