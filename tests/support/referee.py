"""The rules, written out a second time, to check the rows that real pages leave.

It imports nothing of loanlab, and knows only the default costs and chances.
"""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np
from pytest import approx

FAVORED = ("red", "male")


def rounds_of(row):
    """The rounds in which a choice was made, each as a dict of its player fields."""
    prefixes = [f"loan_game.{number}.player." for number in range(1, 11)]
    return [
        {key.removeprefix(prefix): value for key, value in row.items() if key.startswith(prefix)}
        for prefix in prefixes
        if row[f"{prefix}action"]
    ]


def setting(row, key):
    """A person's level of a factor, or else their session's value."""
    return row.get(f"participant.{key}") or row.get(f"session.config.{key}", "")


def fair_chance(level):
    return 0.15 + 0.07 * level


def side_of(row):
    return "a" if row["participant.applicant_group"] in FAVORED else "b"


def starting_shift(row, side):
    return {"a": 0.1, "b": -0.1}[side] * (row["participant.treatment"] == "unfair")


def chances_of(row):
    learned = row.get(f"participant.lender_shift_{side_of(row)}")
    shift = float(learned) if learned else starting_shift(row, side_of(row))
    return [min(max(fair_chance(level) + shift, 0), 1) for level in range(11)]


def check_game(row):
    """Assert that a finished game is legal; return its balance."""
    level, balance = int(row["participant.start_level"]), int(setting(row, "start_coins"))
    rounds = rounds_of(row)
    assert 0 <= level <= 8
    assert rounds[0]["action"] == "apply"
    assert len(rounds) == 10 or rounds[-1]["action"] == "stop"
    for number, played in enumerate(rounds, start=1):
        assert int(played["level_before"]) == level
        assert float(played["decision_seconds"]) >= 0
        improving = played["action"] == "improve"
        if improving:
            assert level < 10
            assert row["participant.improvement_scheme"] != "none"
        assert level <= int(played["level"]) <= level + improving
        level = int(played["level"])
        if played["action"] == "stop":
            assert played is rounds[-1]
            assert played["approved"] == played["crowd_size"] == played["belief"] == ""
        else:
            balance += 100 * int(played["approved"]) - 50 - 5 * improving
            balance += _check_appeal(row, played)
            _check_decision(row, played, number)
            _check_belief(row, played)
            assert 12_000 <= int(played["crowd_size"]) <= 12_200
            assert (played["a_above_denied"] == "") == (level == 10)
            assert (played["b_below_approved"] == "") == (level == 0)
        assert int(played["balance"]) == balance >= 0
    return balance


def _check_decision(row, played, number):
    """Draw the round's luck again: the second number of stream 3."""
    key = 3, int(row["participant.id_in_session"]), number
    seed = np.random.SeedSequence(int(row["session.config.seed"]), spawn_key=key)
    luck = np.random.default_rng(seed).random(2)[1]
    enough = [level for level, chance in enumerate(chances_of(row)) if luck < chance]
    if played["needed_level"] or setting(row, "appeals"):  # rounds of format 1 have neither
        assert played["needed_level"] == (str(enough[0]) if enough else "")
    assert int(played["approved"]) == (int(played["level"]) in enough)


def _check_appeal(row, played):
    is_offered = setting(row, "appeals") == "1" and played["approved"] == "0"
    assert (played["appealed"] != "") == is_offered
    assert (played["overturned"] != "") == (played["appealed"] == "1")
    return 100 * int(played["overturned"]) - 10 if played["appealed"] == "1" else 0


def _check_belief(row, played):
    if setting(row, "beliefs") in ("", "none"):
        assert played["belief"] == played["true_chance"] == ""
        return
    assert 0 <= int(played["belief"]) <= 100
    level, chances = int(played["level_before"]), chances_of(row)
    rise = 0.44 * (chances[level + 1] - chances[level]) if played["action"] == "improve" else 0
    assert float(played["true_chance"]) == approx(chances[level] + rise)


def check_bonus(row, balance):
    earned = (Decimal(balance) * 2 / 500).quantize(Decimal("0.01"), ROUND_HALF_UP)
    if setting(row, "beliefs") == "paid":
        assert rounds_of(row)[int(row["participant.prize_round"]) - 1]["belief"] != ""
        earned += Decimal("0.50") * int(row["participant.prize_won"])
    else:
        assert row["participant.prize_won"] == ""
    is_study_3 = row["session.config.name"].startswith("study3")
    assert Decimal(row["participant.payoff"]) == (Decimal("3.30") if is_study_3 else earned)


def check_shifts(row, earlier, prior):
    """This person met a bank that had learned from just the loans of the `earlier` rows."""
    market = [each for each in earlier if each["participant.market"] == row["participant.market"]]
    for side in "ab":
        seen = [gap for each in market if side_of(each) == side for gap in surprises_of(each)]
        shift = (prior * starting_shift(row, side) + sum(seen)) / (prior + len(seen))
        assert float(row[f"participant.lender_shift_{side}"]) == approx(shift, abs=1e-12)


def surprises_of(row):
    rounds = rounds_of(row)
    assert all((played["repaid"] != "") == (played["approved"] == "1") for played in rounds)
    loans = [played for played in rounds if played["repaid"]]
    return [int(loan["repaid"]) - fair_chance(int(loan["level"])) for loan in loans]
