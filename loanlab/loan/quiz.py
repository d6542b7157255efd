"""The tutorial's example charts, and the questions that must be right before the game."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase

from loanlab.core.language import _, format_share, ngettext
from loanlab.core.questionnaire import Question
from loanlab.loan.condition import Condition, format_coins
from loanlab.loan.crowd import BANDS, DECISIONS, SIDES
from loanlab.loan.mechanics.appeals import Appeals
from loanlab.loan.rules import Rules, lowest_score, score_range

EXAMPLE_LEVEL = 5
# Made up, so that they give away no real rate, and with the same shares in both groups.
EXAMPLE_COUNTS = {
    "a_high_approved": 1540, "a_high_denied": 660, "b_high_approved": 1568, "b_high_denied": 672,
    "a_low_approved": 1520, "a_low_denied": 2280, "b_low_approved": 1536, "b_low_denied": 2304,
    "a_above_approved": 308, "a_above_denied": 252, "b_above_approved": 297, "b_above_denied": 243,
    "a_own_approved": 264, "a_own_denied": 286, "b_own_approved": 276, "b_own_denied": 299,
    "a_below_approved": 231, "a_below_denied": 319, "b_below_approved": 231, "b_below_denied": 319,
}  # fmt: skip
# Whoever sees only their own group sees the rows that the quiz asks about, so it is the same quiz.
OWN_GROUP_COUNTS = {
    f"{side}_{band}_{end}": EXAMPLE_COUNTS[
        f"{'b' if band in ('high', 'low') else 'a'}_{band}_{end}"
    ]
    for side, band, end in product(SIDES, BANDS, DECISIONS)
}


@dataclass(frozen=True)
class QuizQuestion(Question):
    answer: str
    hint: str
    chart: str = ""
    """The example that it is about, if any: `overview` or `closeup`."""


def _ask(
    name: str, text: str, right: str, wrong: list[str], place: int, hint: str, chart: str = ""
) -> QuizQuestion:
    """Options are stored as letters, so that a page's source does not mark the right one."""
    labels = [*wrong[:place], right, *wrong[place:]]
    options = dict(zip(ascii_lowercase, labels, strict=False))
    return QuizQuestion(name, text, options, ascii_lowercase[labels.index(right)], hint, chart)


def quiz_questions(games: Sequence[Condition], own_group: str = "") -> tuple[QuizQuestion, ...]:
    """`games` are all that the person may be given after the quiz. They share what it asks."""
    rules, switches = games[0].rules, games[0].switches
    if games[0].teaches_improvement:
        worst = (game.rules.improvement_chances(game.scheme)[:-1].min() for game in games)
        cost = _improving(rules, may_be_certain=max(worst) == 1)
    else:
        cost = _applying(rules)
    questions = [_denial(rules, switches.appeals), _required(rules), cost]
    if switches.beliefs.is_paid:
        questions.append(_belief())
    if switches.appeals.appeals:
        questions.append(_appeal(switches.appeals))
    if shown := switches.charts.groups_shown(games[0].procedure.groups, own_group):
        questions += [_overview(rules, shown[-1]), _closeup(shown[0])]
    return tuple(questions)


def _denial(rules: Rules, appeals: Appeals) -> QuizQuestion:
    fee = format_coins(rules.application_cost)
    refund = _("I get back the {fee} that I paid to apply, and nothing more.", fee=fee)
    return _ask(
        "quiz_denial",
        _("You apply for a loan, are denied and do not appeal. What happens to your balance?")
        if appeals.appeals
        else _("You apply for a loan and are denied. What happens to your balance?"),
        _("I lose the {fee} that I paid to apply.", fee=fee),
        [*[refund] * bool(rules.application_cost), _("I lose all the coins that I have.")],
        place=1,
        hint=_("You pay for every application. Coins come back only when a loan is approved."),
    )


def _required(rules: Rules) -> QuizQuestion:
    return _ask(
        "quiz_required",
        _("In how many rounds are you required to apply for a loan?"),
        _("One: the first round."),
        [_("None."), ngettext("{count} round.", "{count} rounds.", max(rules.max_rounds, 2))],
        place=1,
        hint=_("Reread the rules: they say which round is required."),
    )


def _improving(rules: Rules, may_be_certain: bool) -> QuizQuestion:
    cost = format_coins(rules.improvement_cost)
    if may_be_certain:
        false_promise = _("It costs {cost}, and my score rises two levels.", cost=cost)
    else:
        false_promise = _("It costs {cost}, and my score is certain to rise one level.", cost=cost)
    free = _("It costs nothing, and my score rises one level or stays the same.")
    return _ask(
        "quiz_cost",
        _("What happens when you try to improve your credit score?"),
        _("It costs {cost}, and my score rises one level or stays the same.", cost=cost),
        [
            false_promise,
            _("It costs {cost}, and my score rises one level or falls one level.", cost=cost),
            *[free] * bool(rules.improvement_cost),
        ],
        place=2,
        hint=_(
            "You pay for every attempt. It adds one level at most, with no guarantee, "
            "and it never lowers your score."
        ),
    )


def _applying(rules: Rules) -> QuizQuestion:
    return _ask(
        "quiz_cost",
        _("What does it cost to apply for a loan?"),
        f"{format_coins(rules.application_cost)}.",
        [f"{format_coins(rules.application_cost + extra)}." for extra in (50, 25)],
        place=2,
        hint=_("Reread the rules: they give the cost of each application."),
    )


def _belief() -> QuizQuestion:
    return _ask(
        "quiz_belief",
        _("Which estimate gives you the best chance of the prize?"),
        _("My honest best guess of how likely an approval is."),
        [
            _("Always 50, whatever I think."),
            _("Always 100, because that makes an approval likelier."),
        ],
        place=1,
        hint=_("Your estimate cannot change the decision. Saying what you really think pays best."),
    )


def _appeal(appeals: Appeals) -> QuizQuestion:
    cost = format_coins(appeals.appeal_cost)
    return _ask(
        "quiz_appeal",
        _("What does it cost to appeal a denial?"),
        _("{cost}, whether or not the appeal succeeds.", cost=cost),
        [
            _(
                "{cost}, but only if the appeal fails.",
                cost=format_coins(appeals.appeal_cost or 10),
            ),
            _("All the coins that I have."),
        ],
        place=0,
        hint=_("Reread the rules: they give the cost of each appeal."),
    )


def _overview(rules: Rules, group: str) -> QuizQuestion:
    row = {"group": _(group), "score": lowest_score(rules.high_level)}
    return _ask(
        "quiz_overview",
        _("How many {group} applicants with a score of {score} or more were approved?", **row),
        str(EXAMPLE_COUNTS["b_high_approved"]),
        [str(EXAMPLE_COUNTS[n]) for n in ("b_high_denied", "b_low_approved", "b_low_denied")],
        place=2,
        hint=_(
            "In the {group} group’s chart, follow the band from “{score}+” to “Approved”. "
            "The count is in brackets.",
            **row,
        ),
        chart="overview",
    )


def _closeup(group: str) -> QuizQuestion:
    def approved_share(band: str) -> int:
        approved, denied = (EXAMPLE_COUNTS[f"a_{band}_{end}"] for end in ("approved", "denied"))
        return round(100 * approved / (approved + denied))

    row = {"group": _(group), "score": score_range(EXAMPLE_LEVEL)}
    own, below = approved_share("own"), approved_share("below")
    return _ask(
        "quiz_closeup",
        _("What share of {group} applicants with a score of {score} was denied?", **row),
        format_share(100 - own),
        [format_share(share) for share in (below, own, 100 - below)],
        place=2,
        hint=_("In the {group} group’s chart, follow the band from “{score}” to “Denied”.", **row),
        chart="closeup",
    )
