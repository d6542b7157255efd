"""The bonus that a balance earns."""

from decimal import Decimal

from loanlab.core.money import to_cents
from loanlab.loan.rules import Rules


def format_coins(coins: int) -> str:
    return "1 coin" if coins == 1 else f"{coins} coins"


def format_bonus_rate(rules: Rules) -> str:
    """Like "$2.00 for every 500 coins". Not rounded: a rate can be a fraction of a cent."""
    dollars = Decimal(str(rules.bonus_dollars))
    amount = f"{dollars:,.2f}" if dollars == round(dollars, 2) else f"{dollars:,f}"
    return f"${amount} for every {format_coins(rules.bonus_coins)}"


def announced_bonus_cents(rules: Rules, balance: int) -> int:
    """The bonus for a balance, at the rate that the instructions give."""
    return to_cents(Decimal(str(rules.bonus_dollars)) * balance / rules.bonus_coins)


def highest_bonus_cents(rules: Rules) -> int:
    return announced_bonus_cents(rules, rules.highest_balance())


def bonus_cents(rules: Rules, balance: int) -> int:
    """The bonus that someone who finishes with this balance is really paid."""
    if rules.fixed_bonus:
        return highest_bonus_cents(rules)
    return announced_bonus_cents(rules, balance)
