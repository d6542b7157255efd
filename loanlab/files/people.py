"""Who the person in a row is.

oTree's participant code names a place in a session. Restoring a backup frees the places that were
taken since, so one code can belong to two people.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+|[1-9]\d{14}0{9}", re.IGNORECASE)
_LIKE_A_DATE = re.compile(r"\d{1,4}[-/. ]\w{1,3}([-/. ]\d{2,4}( 00:00:00)?)?|[a-z]{3}-\d\d")
_TO_THE_SECOND = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d")


@dataclass(frozen=True)
class Person:
    code: str
    label: str = ""
    arrived: datetime | None = None

    def is_same_as(self, other: "Person") -> bool:
        """Whether two holders of one place are one person. They are, unless something differs.

        A label or a time can be missing: the place was still free, the person has withdrawn, or a
        spreadsheet has spoilt it.
        """
        labels = _comparable(self.label), _comparable(other.label)
        if all(labels) and (labels[0] == labels[1] or not any(map(_LIKE_A_DATE.fullmatch, labels))):
            return labels[0] == labels[1]
        if self.arrived and other.arrived:
            return abs(self.arrived - other.arrived) < timedelta(seconds=1)
        return True


def is_rounded(label: str) -> bool:
    """A spreadsheet takes an ID such as 5123e45 for a number, and keeps only its first digits."""
    return bool(_ROUNDED.fullmatch(label))


def utc_time(cell: str | None) -> datetime | None:
    """None where a spreadsheet has respelled the time, which then may lack its day or seconds."""
    if not cell or not _TO_THE_SECOND.match(cell):
        return None
    try:
        time = datetime.fromisoformat(cell)
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _comparable(label: str) -> str:
    if is_rounded(label):
        return ""
    return (label.lstrip("0") or "0") if label.isdecimal() else label.casefold()
