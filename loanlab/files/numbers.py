"""Numbers as spreadsheets spell them. A ValueError's text goes on from "the cell is X, "."""

import re

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_LONGEST = 100


def may_be_thousands(text: str) -> bool:
    """Such as 1,234 and 1.234."""
    return bool(_MAYBE_THOUSANDS.fullmatch(text))


def has_decimal_comma(text: str) -> bool:
    return "," in text and bool(_NUMBER.fullmatch(text)) and not may_be_thousands(text)


def parse_number(text: str) -> float:
    if len(text) > _LONGEST:
        raise ValueError("which is too long for a number")
    text = text.replace("−", "-")
    if (grouped := _GROUPED.fullmatch(text)) and not may_be_thousands(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text):
        raise ValueError("which is not a number")
    return float(text.replace(",", "."))


def parse_whole_number(text: str) -> int:
    if may_be_thousands(text):
        raise ValueError("but it should be a whole number with no thousands separator")
    number = parse_number(text)
    if not number.is_integer() or abs(number) > 2**53:
        raise ValueError("which is not a whole number")
    return int(number)
