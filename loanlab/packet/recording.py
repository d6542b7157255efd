"""Have bots play each condition in a copy of the project, and read back what they were shown."""

from itertools import combinations_with_replacement

from pydantic import BaseModel

from loanlab.core.design import Design
from loanlab.core.factors import Cell
from loanlab.packet.covering import fewest_covering
from loanlab.planning.rehearsal import after_bots
from loanlab.recruiting.prolific import Exit

MOST_CELLS = 16
BLANK_CODE = "XXXXXXXX"
_FILE = "recording.json"


class Screen(BaseModel):
    """One page, as one bot saw it."""

    page: str
    """`APP/CLASS`. Pages outside the study are under `entry`, `exits` and `errors`."""
    html: str
    cell: int | None = None
    """A place in the recording's cells."""
    person: int = 0
    round: int = 0
    """0 in an app without rounds."""
    situation: str = ""
    wording: frozenset[str] = frozenset()
    """The pieces of its templates that were used."""
    printed: dict[str, int] = {}
    """For each variable in those templates, a hash of what it printed."""


def app_of(page: str) -> str:
    return page.partition("/")[0]


class Recording(BaseModel):
    cells: list[Cell] = []
    screens: list[Screen]
    pages: list[str]
    """All that the session has, in order, whether or not a bot met them."""
    fields: dict[str, dict[str, str]]
    """For each app, its player's fields with their labels."""
    participant_fields: list[str]

    @property
    def unmet_pages(self) -> list[str]:
        met = {screen.page for screen in self.screens}
        return [page for page in self.pages if page not in met]


def record(design: Design) -> Recording:
    """The bots never get the real seed or completion codes, so no page can show them."""
    config = {**design.config, **{way.key: BLANK_CODE for way in Exit}, "seed": "1"}
    cells = cells_to_play(design.cells)
    job = {"cells": cells, "file": _FILE, "code": BLANK_CODE}
    with after_bots(config, RECORDING=job) as project:
        recording = Recording.model_validate_json((project / _FILE).read_bytes())
    return recording.model_copy(update={"cells": cells})


def cells_to_play(cells: list[Cell]) -> list[Cell]:
    """Of a large design, enough cells for every two levels to meet."""
    if len(cells) <= MOST_CELLS:
        return cells
    pairs = [set(combinations_with_replacement(cell.items(), 2)) for cell in cells]
    return [cells[place] for place in sorted(fewest_covering(pairs, set()))]
