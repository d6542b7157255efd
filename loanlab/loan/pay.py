"""Coins, as participants read them. What they are worth is in `condition`."""

from loanlab.core.language import ngettext


def format_coins(coins: int) -> str:
    return ngettext("{count} coin", "{count} coins", coins)
