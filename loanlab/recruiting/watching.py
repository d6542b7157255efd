"""How a session is going, for the admin's Report tab.

Nothing here is given a choice or a rating, and neither pay nor time is split by arm, because both
follow from the choices. So watching a study is not peeking at its results.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

from loanlab.core.study import Ending, Study
from loanlab.recruiting.terms import hourly_floor_cents

QUIET_MINUTES = 15
MOST_ATTEMPTS_SHOWN = 5
TIME_BARS = 8


@dataclass(frozen=True)
class Attendee:
    step: int
    """The furthest step of the funnel reached, from 0."""
    ending: Ending | None
    quiet_seconds: float
    total_seconds: float | None
    bonus_cents: int
    arm: str | None
    quiz_attempts: int | None
    flags: frozenset[str]
    levels: tuple[str, ...] = ()
    """Of the researcher's factors, as far as they are assigned."""
    exclusion: str | None = None
    """Why the analysis would leave them out."""
    market: int | None = None

    @property
    def state(self) -> str:
        if self.ending:
            return self.ending.value
        return "left" if self.quiet_seconds > QUIET_MINUTES * 60 else "under_way"


class Bar(NamedTuple):
    label: str
    people: int
    width: str
    percent: str


def summarize(
    people: Sequence[Attendee],
    study: Study,
    steps: Sequence[str],
    flags: Sequence[str],
    levels: Sequence[str] = (),
    banks: int = 0,
) -> dict[str, Any]:
    """The variables of loanlab/admin/report.html."""
    everyone = len(people)
    states = Counter(person.state for person in people)
    finishers = [person for person in people if person.ending == Ending.FINISHED]
    reasons = Counter(person.exclusion for person in finishers if person.exclusion)
    usable = len(finishers) - reasons.total()
    base = sum(study.base_pay_cents(person.ending) for person in people)
    bonuses = sum(person.bonus_cents for person in people)
    reached = {name: sum(p.step >= step for p in people) for step, name in enumerate(steps)}
    where = {
        "Finished": states[Ending.FINISHED],
        "Under way": states["under_way"],
        "Left": states["left"],
        "Declined": states[Ending.DECLINED],
        "Out of quiz attempts": states[Ending.FAILED_QUIZ],
    }
    return {
        "arrived": everyone,
        "finished": len(finishers),
        "usable": usable,
        "target": study.target,
        "lacking": max(study.target - usable, 0),
        "exclusions": _bars({"Usable": usable, **dict(reasons.most_common())}, len(finishers)),
        "quiet_minutes": QUIET_MINUTES,
        "funnel": _bars(reached, everyone),
        "states": _bars(where, everyone),
        "arms": [_dropout(arm, people) for arm in sorted({p.arm for p in people if p.arm})],
        "levels": [_dropout(level, people) for level in levels],
        "markets": _markets(people, banks),
        "quiz": _quiz(people),
        "flags": _bars({flag: sum(flag in p.flags for p in people) for flag in flags}, everyone),
        "owed": study.money.format(base + bonuses),
        "base_owed": study.money.format(base),
        "bonuses_owed": study.money.format(bonuses),
        **_pace(finishers, study),
    }


def _bars(counts: dict[str, int], whole: int) -> list[Bar]:
    whole = max(whole, 1)
    return [Bar(label, n, f"{n / whole:.2%}", f"{n / whole:.0%}") for label, n in counts.items()]


def _markets(people: Sequence[Attendee], banks: int) -> list[Bar]:
    """The banks, by how many people have met them. What they learned is a result."""
    met = Counter(person.market for person in people if person.market)
    sizes = Counter(met.values()) + Counter({0: banks - len(met)})
    return _bars({f"Met by {size}": sizes[size] for size in sorted(sizes)}, banks)


def _dropout(name: str, people: Sequence[Attendee]) -> dict[str, Any]:
    """The row of an arm or a level."""
    own = [person for person in people if name == person.arm or name in person.levels]
    states = Counter(person.state for person in own)
    parts = _bars({state: states[state] for state in ("finished", "under_way", "left")}, len(own))
    return {
        "name": name,
        "assigned": len(own),
        "parts": parts,
        "dropout": parts[-1].percent,
        "usable": sum(person.ending == Ending.FINISHED and not person.exclusion for person in own),
    }


def _quiz(people: Sequence[Attendee]) -> list[Bar]:
    most = MOST_ATTEMPTS_SHOWN
    tries = Counter(min(person.quiz_attempts, most) for person in people if person.quiz_attempts)
    counts = {f"{n} or more" if n == most else str(n): tries[n] for n in range(1, most + 1)}
    return _bars(counts, tries.total()) if tries else []


def _times(minutes: Sequence[float]) -> list[Bar]:
    """A histogram that spans about twice the median. Its last bar takes everyone slower."""
    width = max(1, round(2 * median(minutes) / TIME_BARS))
    found = Counter(min(int(taken // width), TIME_BARS - 1) for taken in minutes)
    counts = {f"{n * width}–{(n + 1) * width}": found[n] for n in range(TIME_BARS - 1)}
    counts[f"{(TIME_BARS - 1) * width} or more"] = found[TIME_BARS - 1]
    return _bars(counts, len(minutes))


def _pace(finishers: Sequence[Attendee], study: Study) -> dict[str, Any]:
    """Hourly pay as Prolific works it out: from the median time. Withdrawing deletes it."""
    timed = [person for person in finishers if person.total_seconds is not None]
    if not timed:
        unknown = dict.fromkeys(("median_time", "hourly", "hourly_base"), "–")
        return {**unknown, "times": [], "is_underpaying": False}
    seconds = [person.total_seconds or 0 for person in timed]
    hours = max(median(seconds), 1) / 3600
    base = study.base_pay_cents(Ending.FINISHED)
    bonus = median(person.bonus_cents for person in timed)
    return {
        "times": _times([taken / 60 for taken in seconds]),
        "median_time": f"{hours * 60:.1f} min",
        "hourly": study.money.format(round((base + bonus) / hours)),
        "hourly_base": study.money.format(round(base / hours)),
        "is_underpaying": base / hours < hourly_floor_cents(study),
    }
