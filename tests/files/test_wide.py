import csv
from pathlib import Path

import pandas as pd
import pytest

from loanlab.files.sheets import SheetError
from loanlab.files.wide import read_wide, require_columns
from loanlab.recruiting.earnings import read_earners

EXPORT = Path(__file__).parents[1] / "fixtures/format_1/synthetic_export.csv"
ORIGINAL = read_wide(EXPORT)
FIELDS = {header.rpartition(".")[2] for header in ORIGINAL.header}


def write(path, header, rows, **style):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **style).writerows([header, *rows])


def by_r(path):
    rows = ([n, *(cell or "NA" for cell in row)] for n, row in enumerate(ORIGINAL.rows, start=1))
    write(path, ["", *ORIGINAL.header], rows)


def by_janitor(path):
    header = [name.replace("._", "_").replace(".", "_").lower() for name in ORIGINAL.header]
    write(path, header, ORIGINAL.rows)


def by_pandas(path):
    pd.read_csv(EXPORT).to_csv(path)
    pd.read_csv(path).to_csv(path)


def by_spss(path):
    write(path, ORIGINAL.header, ([cell or " " for cell in row] for row in ORIGINAL.rows))


def by_stata(path):
    names = [name.replace(".", "").lower()[:32] for name in ORIGINAL.header]
    header = [f"v{at + 1}" if name in names[:at] else name for at, name in enumerate(names)]
    write(path, header, ORIGINAL.rows)


def by_excel_in_one_column(path):
    header, *rows = ([line] for line in EXPORT.read_text("utf-8-sig").splitlines())
    write(path, header, rows)


@pytest.mark.parametrize(
    "save", [by_r, by_janitor, by_pandas, by_spss, by_stata, by_excel_in_one_column]
)
def test_an_export_that_was_saved_again_pays_the_same(tmp_path, save):
    save(tmp_path / "again.csv")
    assert read_earners([tmp_path / "again.csv"]) == read_earners([EXPORT])


@pytest.mark.parametrize("save", [by_r, by_janitor, by_spss, by_stata, by_excel_in_one_column])
def test_an_export_that_was_saved_again_has_the_same_columns(tmp_path, save):
    save(tmp_path / "again.csv")
    sheet = read_wide(tmp_path / "again.csv", FIELDS)
    found = {name.lower(): sheet.optional(name, str) for name in sheet.header if name}
    assert found == {name.lower(): ORIGINAL.optional(name, str) for name in ORIGINAL.header}


def test_stata_is_named_where_it_has_lost_a_columns_name(tmp_path):
    write(tmp_path / "again.csv", ["participantcode", "participantending", "v3"], [["a", "", 1]])
    with pytest.raises(SheetError, match="Stata has replaced"):
        require_columns(read_wide(tmp_path / "again.csv", FIELDS), ORIGINAL.header)


def test_an_answer_of_na_stays_an_answer(tmp_path):
    header = ["participant.code", "participant.ending", "survey.1.player.role", "comment"]
    write(tmp_path / "export.csv", header, [["a", "finished", "", "NA"]])
    assert read_wide(tmp_path / "export.csv").column("comment", str) == ["NA"]
