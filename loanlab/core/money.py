"""Amounts in whole cents. oTree converts points through floats and misrounds."""

from decimal import ROUND_HALF_UP, Decimal


def to_cents(amount: float | Decimal | str) -> int:
    """Dollars to the nearest cent, halves up."""
    return int((Decimal(str(amount)) * 100).to_integral_value(ROUND_HALF_UP))


def format_dollars(cents: int) -> str:
    return f"${Decimal(cents) / 100:,.2f}"
