"""How a session is going, for the admin's Report tab.

Nothing here is given a choice or a rating, and neither pay nor time is split by arm, because both
follow from the choices. So watching a study is not peeking at its results.
"""

from collections import Counter, defaultdict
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
    def is_usable(self) -> bool:
        return self.ending == Ending.FINISHED and not self.exclusion

    @property
    def state(self) -> str:
        if self.ending:
            return self.ending.value
        return "left" if self.quiet_seconds > QUIET_MINUTES * 60 else "under_way"


class Bar(NamedTuple):
    label: str
    people: int
    share: float

    @property
    def width(self) -> str:
        return f"{self.share:.2%}"

    @property
    def percent(self) -> str:
        return f"{self.share:.0%}"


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
    # Someone who withdrew has no time any more.
    finishers = [p for p in people if p.ending == Ending.FINISHED and p.total_seconds is not None]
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
        "finished": states[Ending.FINISHED],
        "quiet_minutes": QUIET_MINUTES,
        "funnel": _bars(reached, everyone),
        "states": _bars(where, everyone),
        "arms": _dropout(sorted({p.arm for p in people if p.arm}), people),
        "levels": _dropout(levels, people),
        "markets": _markets(people, banks),
        "quiz": _quiz(people),
        "flags": _bars({flag: sum(flag in p.flags for p in people) for flag in flags}, everyone),
        "times": _times([(person.total_seconds or 0) / 60 for person in finishers]),
        **_sample(people, study.target),
        **_money(people, study),
        **_pace(finishers, study),
    }


def _bars(counts: dict[str, int], whole: int) -> list[Bar]:
    return [Bar(label, n, n / max(whole, 1)) for label, n in counts.items()]


def _sample(people: Sequence[Attendee], target: int) -> dict[str, Any]:
    finishers = [person for person in people if person.ending == Ending.FINISHED]
    reasons = Counter(person.exclusion for person in finishers if person.exclusion)
    usable = len(finishers) - reasons.total()
    return {
        "usable": usable,
        "target": target,
        "lacking": max(target - usable, 0),
        "exclusions": _bars({"Usable": usable, **dict(reasons.most_common())}, len(finishers)),
    }


def _markets(people: Sequence[Attendee], banks: int) -> list[Bar]:
    """The banks, by how many people have met them. What they learned is a result."""
    met = Counter(person.market for person in people if person.market)
    sizes = Counter(met.values()) + Counter({0: banks - len(met)})
    return _bars({f"Met by {size}": sizes[size] for size in sorted(sizes)}, banks)


def _dropout(names: Sequence[str], people: Sequence[Attendee]) -> list[dict[str, Any]]:
    """A row for each arm or level."""
    states_by_name: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    usable: Counter[str | None] = Counter()
    for person in people:
        for name in {person.arm, *person.levels}:
            states_by_name[name][person.state] += 1
            usable[name] += person.is_usable
    rows = []
    for name in names:
        states = states_by_name[name]
        parts = _bars({s: states[s] for s in ("finished", "under_way", "left")}, states.total())
        dropout = f"{states['left'] / max(states.total(), 1):.0%}"
        counts = {"assigned": states.total(), "usable": usable[name]}
        rows.append({"name": name, "parts": parts, "dropout": dropout, **counts})
    return rows


def _quiz(people: Sequence[Attendee]) -> list[Bar]:
    most = MOST_ATTEMPTS_SHOWN
    tries = Counter(min(person.quiz_attempts, most) for person in people if person.quiz_attempts)
    counts = {f"{n} or more" if n == most else str(n): tries[n] for n in range(1, most + 1)}
    return _bars(counts, tries.total()) if tries else []


def _times(minutes: Sequence[float]) -> list[Bar]:
    """A histogram that spans about twice the median. Its last bar takes everyone slower."""
    if not minutes:
        return []
    width = max(1, round(2 * median(minutes) / TIME_BARS))
    found = Counter(min(int(taken // width), TIME_BARS - 1) for taken in minutes)
    counts = {f"{n * width}–{(n + 1) * width}": found[n] for n in range(TIME_BARS - 1)}
    counts[f"{(TIME_BARS - 1) * width} or more"] = found[TIME_BARS - 1]
    return _bars(counts, len(minutes))


def _money(people: Sequence[Attendee], study: Study) -> dict[str, str]:
    base = sum(study.base_pay_cents(person.ending) for person in people)
    bonuses = sum(person.bonus_cents for person in people)
    return {
        "owed": study.money.format(base + bonuses),
        "base_owed": study.money.format(base),
        "bonuses_owed": study.money.format(bonuses),
    }


def _pace(finishers: Sequence[Attendee], study: Study) -> dict[str, Any]:
    """Hourly pay as Prolific works it out: from the median time."""
    if not finishers:
        return {"median_time": "–", "hourly": "–", "hourly_base": "–", "is_underpaying": False}
    hours = max(median(person.total_seconds or 0 for person in finishers), 1) / 3600
    base = study.base_pay_cents(Ending.FINISHED)
    bonus = median(person.bonus_cents for person in finishers)
    return {
        "median_time": f"{hours * 60:.1f} min",
        "hourly": study.money.format(round((base + bonus) / hours)),
        "hourly_base": study.money.format(round(base / hours)),
        "is_underpaying": base / hours < hourly_floor_cents(study),
    }
