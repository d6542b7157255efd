import numpy as np
import pytest

from loanlab.loan.crowd import COUNT_NAMES, crowd_size, draw_counts, is_shown
from loanlab.loan.rules import Rules


def draw(treatment, level, crowds=500):
    drawn = draw_counts(Rules(), treatment, np.full(crowds, level), np.random.default_rng(0))
    return dict(zip(COUNT_NAMES, drawn.T, strict=True))


def rate(counts, band):
    approved, denied = counts[f"{band}_approved"].sum(), counts[f"{band}_denied"].sum()
    return approved / (approved + denied)


@pytest.mark.parametrize(("treatment", "bias"), [("fair", 0), ("unfair", 0.1)])
def test_the_crowd_is_decided_at_the_treatments_rates(treatment, bias):
    counts = draw(treatment, level=4)
    fair = {"high": 0.745, "low": 0.36, "above": 0.5, "own": 0.43, "below": 0.36}
    for band, expected in fair.items():
        assert rate(counts, f"a_{band}") == pytest.approx(expected + bias, abs=0.004)
        assert rate(counts, f"b_{band}") == pytest.approx(expected - bias, abs=0.004)


def test_the_crowd_has_12000_to_12200_people_spread_evenly():
    counts = draw("fair", level=4, crowds=3000)
    sizes = crowd_size(counts)
    assert (sizes.min(), sizes.max()) == (12_000, 12_200)
    at_one_level = counts["b_own_approved"] + counts["b_own_denied"]
    assert at_one_level.sum() / sizes.sum() == pytest.approx(1 / 22, rel=0.005)


@pytest.mark.parametrize(("level", "missing"), [(0, "below"), (10, "above")])
def test_the_top_and_bottom_levels_lack_one_neighbour(level, missing):
    hidden = {name for name in COUNT_NAMES if not is_shown(name, level)}
    assert hidden == {name for name in COUNT_NAMES if missing in name}
