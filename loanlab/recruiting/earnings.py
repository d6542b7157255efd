"""What each real participant in a wide export has earned. No other column is read."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from loanlab.core.columns import ENDING
from loanlab.core.errors import ConfigError, LoanlabError
from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.files import wide
from loanlab.files.people import is_rounded
from loanlab.files.sheets import Sheet
from loanlab.files.submissions import Visit
from loanlab.recruiting.batches import Payment
from loanlab.recruiting.desk.records import BonusStatus
from loanlab.recruiting.prolific import PAID_EXITS, PARTICIPANT_ID, Exit, exit_for, is_owed_debrief

_NEEDED = (
    *(f"participant.{name}" for name in ("label", "id_in_session", "visited", "_is_bot", "payoff")),
    *(f"session.{name}" for name in ("code", "is_demo")),
    *(f"session.config.{key}" for key in ("platform", "participation_fee")),
)
_TEXTS = {
    "ending": ENDING,
    "study": "participant.prolific_study_id",
    "submission": "participant.prolific_session_id",
    "completion_code": "participant.completion_code",
    "bonus_status": "participant.bonus_status",
    "currency": "session.config.currency",
    **{way.key: f"session.config.{way.key}" for way in Exit},
}
# In dollars or pounds. A spreadsheet can take 3.30 for a date, and save that as 11018.
_NO_BONUS_REACHES = {"prolific": 10_000}


@dataclass(frozen=True, kw_only=True)
class Earner(Payment):
    """What someone is to be paid, with all that decides whether it can be listed."""

    platform: str
    ending: Ending | None
    base_pay_cents: int
    """Whoever pays it."""
    needs_debrief: bool
    submission_id: str
    prolific_code: str
    """The completion code that we gave them for Prolific, if we know it."""
    is_test: bool
    paid_codes: frozenset[str]
    """The codes of their session that only a finisher sees."""
    bonus_status: str
    """What the admin's Prolific tab has to do with their bonus."""

    @property
    def visit(self) -> Visit:
        label = "" if self.fault_of_id else self.payee
        return Visit(label, self.submission_id, has_finished=self.ending == Ending.FINISHED)

    @property
    def fault_of_id(self) -> str | None:
        """Why this person's ID cannot be the one that pays them."""
        label = self.person.label
        if is_rounded(label):
            return "a spreadsheet has turned the ID into a number. Use the export as downloaded"
        if self.platform != "prolific" or PARTICIPANT_ID.fullmatch(label):
            return None
        if not label:
            return "there is no Prolific ID, as after a single-use link. Find them on Prolific"
        return "a Prolific ID has 24 digits and letters a to f. Use the export as downloaded"


def read_earners(paths: Sequence[Path]) -> list[Earner]:
    """Everyone who has arrived, at their latest state in any of the files."""
    sheets = [wide.read_wide(path, [way.key for way in Exit]) for path in paths]
    rows = [row for sheet in sheets for row in _earners(sheet)]
    people = [person for row in wide.latest_rows(sheets) if (person := rows[row])]
    # A link may have lacked its STUDY_ID. The others in the session tell what it was.
    studies = {person.session: person.study for person in people if person.study}
    # A bonus has come as far as any export says, whatever the order of the files.
    furthest_last = sorted(filter(None, rows), key=_progress_of_bonus)
    statuses = {(p.session, p.payee.lower()): p.bonus_status for p in furthest_last}

    def completed(person: Earner) -> Earner:
        if person.platform == "prolific" and not person.study:
            study = studies.get(person.session, f"of session {person.session}")
            person = replace(person, study=study)
        return replace(person, bonus_status=statuses[person.session, person.payee.lower()])

    return list(map(completed, people))


def select_payable(
    people: Sequence[Earner], sessions: Collection[str] = ()
) -> tuple[list[Earner], list[str]]:
    """The real people who are paid outside oTree, and a note on each kind left out."""
    if unknown := set(sessions) - {person.session for person in people}:
        raise LoanlabError(f"the export has no session {', '.join(sorted(unknown))} with people")
    chosen = [person for person in people if not sessions or person.session in sessions]
    real = [person for person in chosen if not person.is_test]
    tests = len(chosen) - len(real)
    notes = [f"Left out {tests:,} bots and demo participants."] if tests else []
    payable = [person for person in real if person.platform != "mturk"]
    if on_mturk := dict.fromkeys(p.session for p in real if p.platform == "mturk"):
        codes = ", ".join(on_mturk)
        advice = f"session {codes} ran on MTurk: pay it on its Payments tab in oTree's admin"
        if not payable:
            raise LoanlabError(advice)
        notes.append(f"Left out, because {advice}.")
    return payable, notes


def _progress_of_bonus(person: Earner) -> int:
    order = ["", *BonusStatus]
    return order.index(person.bonus_status) if person.bonus_status in order else len(order)


def _earners(sheet: Sheet) -> Iterator[Earner | None]:
    """One for each row, and None for a place that nobody took."""
    wide.require_columns(sheet, _NEEDED)
    text = {name: wide.texts(sheet, header) for name, header in _TEXTS.items()}
    visited, is_bot = (sheet.column(f"participant.{n}", bool) for n in ("visited", "_is_bot"))
    consented, withdrawn = wide.flags(sheet, wide.CONSENTED), wide.flags(sheet, wide.WITHDRAWN)
    places = sheet.column("participant.id_in_session", int)
    bonuses = sheet.column("participant.payoff", float)
    sessions, is_demo = sheet.column("session.code", str), sheet.column("session.is_demo", bool)
    platforms = sheet.column("session.config.platform", str)
    fees = sheet.column("session.config.participation_fee", float)
    for row, person in enumerate(wide.people_in(sheet)):
        if not visited[row]:
            yield None
            continue
        if bonuses[row] < 0:
            raise sheet.error(row, "participant.payoff is negative")
        if bonuses[row] >= _NO_BONUS_REACHES.get(platforms[row].lower(), 10**12):
            raise sheet.error(
                row,
                f"participant.payoff is {bonuses[row]:g}, which cannot be a bonus. "
                "Use the export as downloaded",
            )
        if (cell := text["ending"][row]).lower() not in ("", *Ending):
            cause = f"{ENDING} is {cell!r:.60}, but it should be one of {', '.join(Ending)}"
            raise sheet.error(row, cause)
        ending = Ending(cell.lower()) if cell else None
        try:
            study = _study(platforms[row].lower(), fees[row], text["currency"][row] or "USD")
        except ConfigError as error:
            raise sheet.error(row, str(error)) from None
        is_link, completion_code = study.platform == "link", text["completion_code"][row]
        code = text[exit_for(ending, bool(withdrawn[row])).key][row] if ending else ""
        yield Earner(
            payee=person.label or (is_link and completion_code) or person.code,
            bonus_cents=to_cents(bonuses[row]),
            base_cents=study.base_pay_cents(ending) if is_link else 0,
            session=sessions[row],
            place=places[row],
            code=person.code,
            currency=study.currency,
            study="" if is_link else text["study"][row].lower(),
            arrived=person.arrived,
            completion_code=completion_code,
            platform=study.platform,
            ending=ending,
            base_pay_cents=study.base_pay_cents(ending),
            needs_debrief=is_owed_debrief(consented[row], withdrawn[row], ending),
            submission_id=text["submission"][row],
            prolific_code="" if is_rounded(code) else code.upper(),
            is_test=is_bot[row] or is_demo[row],
            paid_codes=frozenset(text[way.key][row].upper() for way in PAID_EXITS) - {""},
            bonus_status=text["bonus_status"][row].lower(),
        )


@cache
def _study(platform: str, fee: float, currency: str) -> Study:
    return Study.from_config({"platform": platform, "participation_fee": fee, "currency": currency})
