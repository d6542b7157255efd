"""Synthetic exports, and a folder in which to pay from them."""

import csv

from loanlab.recruiting.paying import pay

FINISHER = {
    "participant._is_bot": 0,
    "participant._index_in_pages": 32,
    "participant.visited": 1,
    "participant.time_started_utc": "2026-05-04 10:00:00.250000",
    "participant.completion_code": "",
    "participant.ending": "finished",
    "participant.prolific_study_id": "study-a",
    "participant.prolific_session_id": "",
    "session.code": "sessiona",
    "session.is_demo": 0,
    "session.config.name": "study1",
    "session.config.platform": "prolific",
    "session.config.participation_fee": 4.0,
    "session.config.currency": "USD",
    "session.config.prolific_code_finished": "CFINISHED",
    "consent.1.subsession.round_number": 1,
    "consent.1.player.consented": 1,
    "consent.1.player.honeypot_filled": 0,
    "consent.1.player.recaptcha_status": "off",
    "debrief.1.subsession.round_number": 1,
    "debrief.1.player.withdrawn": 0,
}
UNDER_WAY = {"ending": "", "payoff": 0, "_index_in_pages": 9, "withdrawn": ""}


def pid(number):
    """A made-up Prolific ID."""
    return f"ab{number:022}"


def person(number, **changes):
    """A row of a synthetic export. A change is named by the last part of its header."""
    row = FINISHER | {
        "participant.code": f"code{number}",
        "participant.id_in_session": number,
        "participant.label": pid(number),
        "participant.payoff": number + 0.25,
    }
    headers = {header.rpartition(".")[2]: header for header in row} | {"session": "session.code"}
    return row | {headers[name]: value for name, value in changes.items()}


def write(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def lines(*numbers):
    return [f"{pid(number)},{number}.25" for number in numbers]


class Office:
    def __init__(self, folder):
        self.folder, self.ledger, self.out = folder, folder / "ledger.csv", folder / "bonuses.csv"

    def pay(self, *rows, out=None, **options):
        out = self.folder / out if out else self.out
        export = write(self.folder / "export.csv", rows)
        self.report = "\n\n".join(pay([export], self.ledger, out, **options))
        return out.read_text().splitlines()

    def listed(self):
        """Every line of every file that a researcher could pay."""
        files = self.folder.glob("bonuses*.csv")
        return sorted(line for file in files for line in file.read_text().splitlines())

    def section(self, start):
        [found] = [part for part in self.report.split("\n\n") if part.startswith(start)]
        return found.split("\n  ")[1:]


def submissions(
    folder,
    *rows,
    header=("Submission id", "Participant id", "Status", "Completion code"),
    name="prolific.csv",
):
    return write(folder / name, [dict(zip(header, row, strict=True)) for row in rows])
