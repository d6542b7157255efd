"""What the analysis of one experiment is given, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import pandas as pd
from matplotlib.figure import Figure

from loanlab.analysis.exclusions import Reason
from loanlab.analysis.latex import latex_table
from loanlab.analysis.pools import SessionPool
from loanlab.analysis.shortlisting.bands import BANDS, Band
from loanlab.core.columns import Columns
from loanlab.reporting.figures import save_figure
from loanlab.reporting.report import Chart, Section, Table

AnyPool = TypeVar("AnyPool", bound=SessionPool)

STAMP = "Test data: may include synthetic participants"


@dataclass(frozen=True)
class Options:
    include_test_data: bool = False
    review: Path | None = None
    """A review sheet with the researcher's marks."""
    seed: int = 0
    """Fixes the bootstrap."""
    bounds: Mapping[str, float] = field(default_factory=dict)
    """By outcome, an equivalence bound in place of the default."""
    bands: Sequence[Band] = BANDS
    """The ranges of the parity difference that the shortlisting analysis compares."""
    submissions: Sequence[Path] = ()
    """Prolific's files, which say who returned their submission or was rejected."""
    share: Sequence[str] = ()
    """Columns of participants.csv to put in public/, beside those that always are."""
    plan: Path | None = None
    """A registered plan.json."""
    reasons: Sequence[Reason] = ()
    """Further reasons to leave people out, in any experiment."""
    progress: Callable[[str], object] = lambda step: None
    """Told about each step as it begins."""

    @property
    def stamp(self) -> str | None:
        return STAMP if self.include_test_data else None


@dataclass(frozen=True)
class Exhibits:
    """Saves figures and tables for the paper, and returns them as blocks of the report."""

    folder: Path
    stamp: str | None

    def chart(self, name: str, figure: Figure, caption: str, alt: str) -> Chart:
        return Chart(save_figure(figure, self.folder / "figures" / name, self.stamp), caption, alt)

    def table(self, name: str, table: Table) -> Table:
        path = self.folder / "tables" / f"{name}.tex"
        path.parent.mkdir(exist_ok=True)
        path.write_text(latex_table(table, name, self.stamp), "utf-8")
        return table


@dataclass(frozen=True)
class Tidied(Generic[AnyPool]):
    """One experiment's rows of an export: screened, checked, pooled and tidy."""

    screening: pd.DataFrame
    participants: pd.DataFrame
    trials: pd.DataFrame
    """A row for each round played, or each task rated."""
    pools: Sequence[AnyPool]
    batches: pd.DataFrame
    """A row for each session that someone came to."""
    glossary: Columns
    """What the columns of these tables mean."""
    review: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The review sheet, if the experiment asks for free text."""


@dataclass(frozen=True)
class Findings:
    tables: Mapping[str, pd.DataFrame]
    """Written as NAME.csv. Two experiments' tables of one name are stacked."""
    public: Sequence[str]
    """The tables that also go into public/, without what could identify someone."""
    glossary: Columns
    """What the tables' columns mean. One that is not here is never public."""
    sections: Sequence[Section]
    messages: Sequence[str]
    """What the researcher should know without opening the report."""
    pools: Sequence[SessionPool] = ()
