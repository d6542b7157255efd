"""The whole of `loanlab analyze`: read the exports, analyze each experiment, write the results."""

import shutil
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import pandas as pd

from loanlab.analysis import registration, review, withdrawals
from loanlab.analysis.codebook import stacked, write_tables
from loanlab.analysis.exclusions import NEVER_ARRIVED, TEST_DATA
from loanlab.analysis.exports import has_app, read_exports
from loanlab.analysis.loan.findings import analyze_loans
from loanlab.analysis.public import write_public
from loanlab.analysis.results import Exhibits, Findings, Options
from loanlab.analysis.sharing import without_implied_gender
from loanlab.analysis.shortlisting.findings import analyze_shortlisting
from loanlab.core.columns import merged
from loanlab.core.errors import LoanlabError
from loanlab.files.outputs import output_folder
from loanlab.loan.experiment import LOAN
from loanlab.reporting.report import write_report
from loanlab.shortlisting.experiment import SHORTLISTING_EXPERIMENT

# Each experiment, by the app that marks its sessions, is given the rows of those sessions.
ANALYSES: dict[str, Callable[[pd.DataFrame, Options, Exhibits], Findings]] = {
    LOAN.app: analyze_loans,
    SHORTLISTING_EXPERIMENT.app: analyze_shortlisting,
}


def analyze(
    paths: Iterable[Path | str],
    out: Path | str,
    options: Options | None = None,
    withdrew: Collection[str] = (),
) -> list[str]:
    """Write every result for these wide exports into `out`. Returns the main things to know."""
    paths, out, options = list(paths), Path(out), options or Options()
    options = registration.with_planned_bounds(options)
    names = ", ".join(Path(path).name for path in paths)
    sheet, stamp = out / review.FILE, options.stamp
    if options.review is None:
        review.refuse_to_lose_marks(sheet)
    options.progress("Reading the export")
    export = withdrawals.withdraw(read_exports(paths), withdrew)
    arrived = export[~NEVER_ARRIVED.applies(export)]
    has_real_people = not TEST_DATA.applies(arrived).all()
    if arrived.empty:
        raise LoanlabError(f"nobody has arrived yet in {names}")
    if not has_real_people and not options.include_test_data:
        raise LoanlabError(
            f"everyone in {names} is a bot or in a demo session. "
            "To analyze them anyway, add --include-test-data"
        )
    export, coverage = withdrawals.with_submissions(export, options.submissions)
    parts = {app: rows for app in ANALYSES if len(rows := export[has_app(export, app)])}
    if not parts:
        raise LoanlabError(f"no session in {names} has the app {' or '.join(ANALYSES)}")
    if options.review and LOAN.app not in parts:
        raise LoanlabError(f"--review is for the loan study, but {names} has no session of it")

    with output_folder(out, "analyze", private=has_real_people) as draft:
        exhibits = Exhibits(draft, stamp)
        findings = [ANALYSES[app](rows, options, exhibits) for app, rows in parts.items()]
        people = [found.tables["participants"] for found in findings]
        withdrawals.refuse_to_undo(out / "participants.csv", people)
        options.progress("Writing the results")
        write_public(findings, draft / "public", options)
        if options.plan:
            findings.insert(0, registration.plan_findings(findings, export, options))
        glossary = merged(*(found.glossary for found in findings))
        tables = stacked([found.tables for found in findings])
        tables["participants"] = without_implied_gender(tables["participants"])
        write_tables(tables, glossary, draft, stamp)
        if (draft / review.FILE).exists():
            review.mark_as_utf8(draft / review.FILE)
        sections = [section for found in findings for section in found.sections]
        report = draft / "report.html"
        write_report(report, "Study results", sections, subtitle=f"From {names}", stamp=stamp)
        # The new sheet has all the marks of the one passed in, so it may take that one's place.
        if options.review and sheet.exists() and sheet.samefile(options.review):
            Path(shutil.copy(draft / review.FILE, draft / "marked")).replace(sheet)
    unknown = len(export) - sum(map(len, parts.values()))
    others = [f"{unknown:,} rows of other experiments were left out."] if unknown else []
    return coverage + [message for found in findings for message in found.messages] + others
