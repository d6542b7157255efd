"""Bots play every pair of switch values, and people appeal and state beliefs on the real pages."""

from itertools import combinations, product

import pytest

from tests.support.bots import run_bots
from tests.support.referee import check_bonus, check_game, rounds_of
from tests.support.visitor import Visitor

SWITCHES = {
    "explanation": ["none", "score", "counterfactual", "full"],
    "decider": ["ai", "human", "ai_with_review"],
    "charts": ["all", "own_group", "none"],
    "beliefs": ["none", "unpaid", "paid"],
    "appeals": [False, True],
    "lender": ["fixed", "learning"],
}
ALWAYS_DENIED = {"approval_base": 0, "approval_step": 0, "approval_bias": 0}


def pairs_of(settings):
    return set(combinations(settings.items(), 2))


def covering_settings():
    """A few settings that hold each pair of values between them."""
    every = [dict(zip(SWITCHES, values, strict=True)) for values in product(*SWITCHES.values())]
    missing = set().union(*map(pairs_of, every))
    while missing:
        best = max(every, key=lambda settings: len(pairs_of(settings) & missing))
        missing -= pairs_of(best)
        yield best


def test_the_referee_accepts_every_pair_of_switch_values(tmp_path):
    chosen = list(covering_settings())
    rows = run_bots(
        tmp_path,
        f"""
BOT_CASES = ["attentive"]
SESSION_CONFIGS = [
    loan(f"pairs{{n}}", "Pairs", start_coins=700, seed=n, num_demo_participants=2, **switches)
    for n, switches in enumerate({chosen!r})
]
""",
    )
    assert len(rows) == 2 * len(chosen)
    for row in rows:
        check_bonus(row, check_game(row))
    played = [each for row in rows for each in rounds_of(row)]
    assert {each["overturned"] for each in played} == {"", "0", "1"}
    assert {row["participant.prize_won"] for row in rows} == {"", "0", "1"}


@pytest.mark.parametrize(("chance", "balance"), [(1, 640), (0, 540)])
def test_the_last_round_can_be_appealed_and_only_once(server, chance, balance):
    changes = ALWAYS_DENIED | {"appeals": True, "appeal_chance": chance, "max_rounds": 1}
    session = server.create_session("game_preview", **changes)
    person = Visitor(session.link).submit()
    appeal = person.url
    assert person.post(appeal, appealed="True").page == "Closing"
    row = session.row(person.post(appeal, appealed="True"))
    [played] = rounds_of(row)
    assert (played["approved"], played["overturned"]) == ("0", str(chance))
    assert int(played["balance"]) == balance


def test_a_belief_is_needed_to_apply_but_not_to_stop(server):
    session = server.create_session("game_preview", beliefs="unpaid")
    person = Visitor(session.link)
    for belief in ("", 101, -1, 2.5):
        assert rounds_of(session.row(person.submit(belief=belief))) == []
    row = session.row(person.submit(belief=0).submit(action="stop", belief=50))
    assert [played["belief"] for played in rounds_of(row)] == ["0", ""]


def test_appeals_that_could_empty_the_balance_are_refused(server):
    refusal = server.request_session("study1", appeals=True)
    assert "raise start_coins to 645" in refusal.text
