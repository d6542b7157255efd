"""Any population for the dynamics: with empty scores, certain outcomes and uneven curves."""

import numpy as np
from hypothesis import strategies as st

from loanlab.dynamics import Population


@st.composite
def populations(draw):
    groups, scores = draw(st.integers(2, 3)), draw(st.integers(2, 7))

    def numbers(low, high, count):
        return st.lists(st.integers(low, high), min_size=count, max_size=count)

    people = np.array([draw(numbers(0, 9, scores).filter(any)) for _ in range(groups)])
    return Population(
        groups=tuple("abc"[:groups]),
        sizes=np.array(draw(numbers(1, 50, groups)), float),
        scores=np.cumsum(draw(numbers(150, 400, scores))).astype(float),
        shares=people / people.sum(axis=1, keepdims=True),
        repay_rates=np.array([draw(numbers(0, 10, scores)) for _ in range(groups)]) / 10,
    )
