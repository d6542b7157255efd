"""The whole of `loanlab analyze`: read the exports, analyze each experiment, write the results."""

import shutil
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from loanlab.analysis import review, sharing, withdrawals
from loanlab.analysis.exclusions import NEVER_ARRIVED, TEST_DATA
from loanlab.analysis.exports import has_app, read_exports
from loanlab.analysis.loan.findings import analyze_loans
from loanlab.analysis.results import Exhibits, Findings, Options
from loanlab.analysis.shortlisting.findings import analyze_shortlisting
from loanlab.core.columns import Column, Columns
from loanlab.core.errors import LoanlabError
from loanlab.files.outputs import output_folder
from loanlab.reporting import write_csv, write_report

# Each experiment, by the app that marks its sessions, is given the rows of those sessions.
EXPERIMENTS: dict[str, Callable[[pd.DataFrame, Options, Exhibits], Findings]] = {
    "loan_game": analyze_loans,
    "shortlisting": analyze_shortlisting,
}
STAMP_COLUMN = Column("test_data", str, "Says that bots and demo sessions were let in.")


def analyze(
    paths: Iterable[Path | str],
    out: Path | str,
    options: Options | None = None,
    withdrew: Collection[str] = (),
) -> list[str]:
    """Write every result for these wide exports into `out`. Returns the main things to know."""
    paths, out, options = list(paths), Path(out), options or Options()
    names = ", ".join(Path(path).name for path in paths)
    sheet = out / review.FILE
    if options.review is None:
        review.refuse_to_lose_marks(sheet)
    options.progress("Reading the export")
    export = withdrawals.withdraw(read_exports(paths), withdrew)
    _require_participants(export, options)
    rows = {app: has_app(export, app) for app in EXPERIMENTS}
    unknown = len(export) - sum(int(found.sum()) for found in rows.values())
    if unknown == len(export):
        raise LoanlabError(f"no session in {names} has the app {' or '.join(EXPERIMENTS)}")
    if options.review and not rows["loan_game"].any():
        raise LoanlabError(f"--review is for the loan study, but {names} has no session of it")

    with output_folder(out, "analyze") as draft:
        exhibits = Exhibits(draft, options.stamp)
        findings = [
            run(export[rows[app]], options, exhibits)
            for app, run in EXPERIMENTS.items()
            if rows[app].any()
        ]
        people = [found.tables["participants"] for found in findings]
        withdrawals.refuse_to_undo(out / "participants.csv", people)
        options.progress("Writing the results")
        _write_data(findings, draft, options.stamp)
        sections = [section for found in findings for section in found.sections]
        write_report(
            draft / "report.html",
            "Study results",
            sections,
            subtitle=f"From {names}",
            stamp=options.stamp,
        )
        # The new sheet has all the marks of the one passed in, so it may take that one's place.
        if options.review and sheet.exists() and sheet.samefile(options.review):
            Path(shutil.copy(draft / review.FILE, draft / "marked")).replace(sheet)
    others = [f"{unknown:,} rows of other experiments were left out."] if unknown else []
    return [message for found in findings for message in found.messages] + others


def _require_participants(export: pd.DataFrame, options: Options) -> None:
    arrived = export[~NEVER_ARRIVED.applies(export)]
    files = ", ".join(export["file"].unique())
    if arrived.empty:
        raise LoanlabError(f"nobody has arrived yet in {files}")
    if not options.include_test_data and TEST_DATA.applies(arrived).all():
        raise LoanlabError(
            f"everyone in {files} is a bot or in a demo session. "
            "To analyze them anyway, add --include-test-data"
        )


def _write_data(findings: Sequence[Findings], folder: Path, stamp: str | None) -> None:
    glossary = {name: column for found in findings for name, column in found.glossary.items()}
    _write_tables(_stacked([found.tables for found in findings]), glossary, folder, stamp)
    if (folder / review.FILE).exists():
        review.mark_as_utf8(folder / review.FILE)

    # A researcher's field in one experiment may bear the name of a public one in the other.
    public = _stacked(
        [{name: _declared(f.tables[name], f.glossary) for name in f.public} for f in findings]
    )
    _write_tables(sharing.public_tables(public, glossary), glossary, folder / "public", stamp)
    heading = f"{stamp}.\n\n" if stamp else ""
    (folder / "public" / "README.txt").write_text(heading + sharing.README, "utf-8")


def _declared(table: pd.DataFrame, glossary: Columns) -> pd.DataFrame:
    return table[[name for name in table.columns if name in glossary]]


def _stacked(parts: Sequence[Mapping[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    return {
        name: pd.concat([part[name] for part in parts if name in part], ignore_index=True)
        for name in dict.fromkeys(name for part in parts for name in part)
    }


def _write_tables(
    tables: Mapping[str, pd.DataFrame], glossary: Columns, folder: Path, stamp: str | None
) -> None:
    stamped = {STAMP_COLUMN.name: stamp} if stamp else {}
    tables = {name: table.assign(**stamped) for name, table in tables.items()}
    codebook = sharing.codebook(tables, {**glossary, STAMP_COLUMN.name: STAMP_COLUMN})
    for name, table in {**tables, "codebook": codebook.assign(**stamped)}.items():
        write_csv(table, folder / f"{name}.csv")
