"""The bonus that a balance earns."""

from decimal import Decimal

from loanlab.core.language import ngettext
from loanlab.core.money import to_cents
from loanlab.loan.rules import Rules


def format_coins(coins: int) -> str:
    return ngettext("{count} coin", "{count} coins", coins)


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
