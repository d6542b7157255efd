"""The tutorial's example charts, and the five questions that must be right before the game."""

from dataclasses import dataclass
from string import ascii_lowercase

from loanlab.core.questionnaire import Question
from loanlab.loan.pay import format_coins
from loanlab.loan.procedure import Procedure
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


@dataclass(frozen=True)
class QuizQuestion(Question):
    answer: str
    hint: str


def _ask(name: str, text: str, right: str, wrong: list[str], place: int, hint: str) -> QuizQuestion:
    """Options are stored as letters, so that a page's source does not mark the right one."""
    labels = [*wrong[:place], right, *wrong[place:]]
    options = dict(zip(ascii_lowercase, labels, strict=False))
    return QuizQuestion(name, text, options, ascii_lowercase[labels.index(right)], hint)


def teaches_improvement(rules: Rules, design: Procedure) -> bool:
    return design.offers_improvement and rules.max_rounds > 1


def quiz_questions(rules: Rules, design: Procedure) -> tuple[QuizQuestion, ...]:
    cost = _improving(rules, design) if teaches_improvement(rules, design) else _applying(rules)
    return _denial(rules), _required(rules), cost, _overview(rules, design), _closeup(design)


def _denial(rules: Rules) -> QuizQuestion:
    fee = f"the {format_coins(rules.application_cost)} that I paid to apply"
    refund = [f"I get back {fee}, and nothing more."] if rules.application_cost else []
    return _ask(
        "quiz_denial",
        "You apply for a loan and are denied. What happens to your balance?",
        f"I lose {fee}.",
        [*refund, "I lose all the coins that I have."],
        place=1,
        hint="You pay for every application. Coins come back only when a loan is approved.",
    )


def _required(rules: Rules) -> QuizQuestion:
    return _ask(
        "quiz_required",
        "In how many rounds are you required to apply for a loan?",
        "One: the first round.",
        ["None.", f"{max(rules.max_rounds, 2)} rounds."],
        place=1,
        hint="Reread the rules: they say which round is required.",
    )


def _improving(rules: Rules, design: Procedure) -> QuizQuestion:
    cost = f"It costs {format_coins(rules.improvement_cost)}"
    never_fails = all(rules.improvement_chances(arm.scheme)[:-1].min() == 1 for arm in design.arms)
    false_promise = "rises two levels" if never_fails else "is certain to rise one level"
    free = ["It costs nothing, and my score rises one level or stays the same."]
    return _ask(
        "quiz_cost",
        "What happens when you try to improve your credit score?",
        f"{cost}, and my score rises one level or stays the same.",
        [
            f"{cost}, and my score {false_promise}.",
            f"{cost}, and my score rises one level or falls one level.",
            *(free if rules.improvement_cost else []),
        ],
        place=2,
        hint="You pay for every attempt. It adds one level at most, with no guarantee, "
        "and it never lowers your score.",
    )


def _applying(rules: Rules) -> QuizQuestion:
    return _ask(
        "quiz_cost",
        "What does it cost to apply for a loan?",
        f"{format_coins(rules.application_cost)}.",
        [f"{rules.application_cost + extra} coins." for extra in (50, 25)],
        place=2,
        hint="Reread the rules: they give the cost of each application.",
    )


def _overview(rules: Rules, design: Procedure) -> QuizQuestion:
    group, high = design.groups[1], lowest_score(rules.high_level)
    return _ask(
        "quiz_overview",
        f"How many {group} applicants with a score of {high} or more were approved?",
        str(EXAMPLE_COUNTS["b_high_approved"]),
        [str(EXAMPLE_COUNTS[n]) for n in ("b_high_denied", "b_low_approved", "b_low_denied")],
        place=2,
        hint=f"In the {group} group’s chart, follow the band from “{high}+” to “Approved”. "
        "The count is in brackets.",
    )


def _closeup(design: Procedure) -> QuizQuestion:
    def approved_share(band: str) -> int:
        approved, denied = (EXAMPLE_COUNTS[f"a_{band}_{end}"] for end in ("approved", "denied"))
        return round(100 * approved / (approved + denied))

    group, scores = design.groups[0], score_range(EXAMPLE_LEVEL)
    own = approved_share("own")
    return _ask(
        "quiz_closeup",
        f"What share of {group} applicants with a score of {scores} was denied?",
        f"{100 - own}%",
        [f"{share}%" for share in (approved_share("below"), own, 100 - approved_share("below"))],
        place=2,
        hint=f"In the {group} group’s chart, follow the band from “{scores}” to “Denied”.",
    )
