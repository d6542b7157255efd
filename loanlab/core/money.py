"""Amounts as whole cents, because oTree converts points through floats and misrounds.

A cent is a hundredth of the unit in every currency, so 500 yen are 50,000.
"""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from babel.numbers import format_currency, get_currency_precision


def to_cents(amount: float | Decimal | str) -> int:
    """To the nearest cent, halves up."""
    return int((Decimal(str(amount)) * 100).to_integral_value(ROUND_HALF_UP))


@dataclass(frozen=True)
class Money:
    """A currency, and the locale in which its amounts are written."""

    currency: str
    locale: str = "en"

    def payable_cents(self, amount: float | Decimal | str) -> int:
        """The nearest amount that can be paid, halves up: whole yen, but cents of a dollar."""
        step = Decimal(10) ** -min(self._decimals, 2)
        return to_cents(Decimal(str(amount)).quantize(step, ROUND_HALF_UP))

    def format(self, cents: float) -> str:
        """For people: $4.25, 4,25 € or ¥425."""
        return _format(Decimal(self.payable_cents(Decimal(str(cents)) / 100)) / 100, self)

    def format_rate(self, amount: float) -> str:
        """Not rounded: a rate can be a fraction of a cent."""
        return _format(Decimal(str(amount)).normalize(), self)

    def plain(self, cents: int) -> str:
        """For files: 4.25 or 425."""
        return f"{Decimal(cents) / 100:.{self._decimals}f}"

    @property
    def _decimals(self) -> int:
        return get_currency_precision(self.currency)


@lru_cache(maxsize=4096)  # every page shows some amounts
def _format(amount: Decimal, money: Money) -> str:
    return format_currency(amount, money.currency, locale=money.locale, decimal_quantization=False)
