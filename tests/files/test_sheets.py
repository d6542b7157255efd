import csv
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loanlab.files.sheets import SheetError, read_sheet

REQUIRED = ["first name", "score"]


def saved(tmp_path, content, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def contents(sheet):
    return (
        sheet.column("first name", str),
        sheet.column("score", float),
        sheet.optional("paid", bool),
    )


EXPECTED = (["Ann", "Bo"], [1.5, 2.125], [True, None])


@pytest.mark.parametrize(
    "text",
    [
        "first name,score,paid\nAnn,1.5,1\nBo,2.125,\n",
        "\ufefffirst name,score,paid\r\nAnn,1.5,1\r\nBo,2.125,",
        "first name,score,paid\r\r\nAnn,1.5,1\r\r\nBo,2.125,\r\r\n",
        "sep=;\nfirst name;score;paid\nAnn;1,5;TRUE\nBo;2,125;\n",
        "first name\tscore\tpaid\nAnn\t1,5\ttrue\nBo\t2,125\t\n",
        'My table, 2026\n\n PAID , First_Name,Score,\n1.0, "Ann", 1.5,\n,,,\n,Bo ,2.125,\n \n',
        "first name,score,paid\nAnn,1.5,1\nfirst name,score,paid\nBo,2.125,\n",
    ],
)
def test_each_way_of_saving_gives_the_same_table(tmp_path, text):
    assert contents(read_sheet(saved(tmp_path, text), REQUIRED)) == EXPECTED


def test_a_workbook_is_read_from_whichever_sheet_has_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    tab = book.create_sheet()
    for row in [[], ["First name", "Score", "Paid"], ["Ann", 1.5, True], [], ["Bo", 2.125]]:
        tab.append(row)
    book.save(tmp_path / "table.XLSX")
    sheet = read_sheet(tmp_path / "table.XLSX", REQUIRED)
    assert contents(sheet) == EXPECTED
    assert sheet.row_numbers == [3, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "table.csv is empty"),
        ("first name,points\nAnn,1\n", "table.csv has no column score"),
        ("first name,score,score\nAnn,1,2\n", "more than one column called score"),
        ("Title\nfirst name,score\n\nAnn,lots\n", "row 4: score is 'lots', which is not a number"),
        ("first name,score\nAnn,nan\n", "row 2: score is 'nan'"),
        ("first name,score\nAnn,\n", "row 2: score is empty"),
        ("first name,score,paid\nAnn,1,1\nBo,2", "row 3: .*this has 2.*cut short"),
        ('first name,score\nAnn,1\n"Bo', "row 3: .*cut short"),
        ("first name,score\nAnn,1,5\n", "row 2: the header has 2 cells, but this has 3"),
        ('first name,score\nAnn,"1,234"\n', "row 2: .*decimal or thousands"),
        ("first name;score\nAnn;0,5\nBo;1.234\n", "row 3: .*decimal or thousands"),
        ("first name,score,paid\nAnn,1,maybe\n", "row 2: paid is 'maybe'"),
        ("first name,score\nZoë,1\n".encode("latin-1"), 'not UTF-8.*Save As.*"CSV UTF-8"'),
    ],
)
def test_a_bad_table_is_refused_with_its_row_and_cause(tmp_path, content, message):
    with pytest.raises(SheetError, match=message):
        contents(read_sheet(saved(tmp_path, content), REQUIRED))


@pytest.mark.parametrize("cell", ["12.000", "12,000", "1.5"])
def test_a_whole_number_is_never_guessed(tmp_path, cell):
    sheet = read_sheet(saved(tmp_path, f"first name;score\nAnn;3.0\nBo;{cell}\n"), REQUIRED)
    with pytest.raises(SheetError, match=r"row 3: .*whole number"):
        sheet.column("score", int)


@pytest.mark.parametrize("cell", ["1,620.5", "1.620,5", "1\xa0620,5"])
def test_thousands_separators_are_read_where_they_leave_no_doubt(tmp_path, cell):
    sheet = read_sheet(saved(tmp_path, f"first name;score\nAnn;{cell}\n"), REQUIRED)
    assert sheet.column("score", float) == [1620.5]


def test_a_very_long_answer_is_read_whole(tmp_path):
    answer = "word " * 100_000 + "end"
    sheet = read_sheet(saved(tmp_path, f"first name,score\n{answer},1\n"), REQUIRED)
    assert sheet.column("first name", str) == [answer]


def test_a_missing_file_and_a_broken_workbook_are_named(tmp_path):
    with pytest.raises(SheetError, match="there is no file"):
        read_sheet(tmp_path / "absent.csv", REQUIRED)
    with pytest.raises(SheetError, match="cannot be opened as a workbook"):
        read_sheet(saved(tmp_path, "not a zip", "table.xlsx"), REQUIRED)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    names=st.lists(st.text("ab,;\t\"'\n é", min_size=1).map("x{}x".format), min_size=1),
    separator=st.sampled_from(",;\t"),
)
def test_any_text_survives_any_separator(tmp_path_factory, names, separator):
    path = tmp_path_factory.mktemp("sheet") / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([REQUIRED, *([name, 1] for name in names)])
    assert read_sheet(path, REQUIRED).column("first name", str) == names


def test_the_server_can_read_sheets_without_pandas():
    check = "import sys, loanlab.files.sheets; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_rows_wrapped_in_quotes_are_read_with_their_line_breaks(tmp_path):
    text = 'first name,score\n"""Ann, Jr"",1"\nBo,2\n"""Cy"\n"Lee"",3"\n'
    sheet = read_sheet(saved(tmp_path, text), REQUIRED)
    assert sheet.rows == [["Ann, Jr", "1"], ["Bo", "2"], ["Cy\nLee", "3"]]


def test_a_cell_of_very_many_digits_is_refused(tmp_path):
    sheet = read_sheet(saved(tmp_path, f"first name,score\nAnn,{'1' * 500_000}x\n"), REQUIRED)
    with pytest.raises(SheetError, match="too long for a number"):
        sheet.column("score", float)


@pytest.mark.parametrize("stray", ["A100000", "XFD500", "XFD1048576"])
def test_a_stray_cell_far_from_the_table_is_named_before_it_fills_the_memory(tmp_path, stray):
    book = openpyxl.Workbook()
    book.active.append([*REQUIRED, *range(400)])
    book.active[stray] = "x"
    book.save(tmp_path / "table.xlsx")
    with pytest.raises(SheetError, match=f"{stray}.*stray cell"):
        read_sheet(tmp_path / "table.xlsx", REQUIRED)


def test_a_stray_cell_in_libreoffices_format_is_refused_but_not_its_empty_last_rows(tmp_path):
    def save(*rows):
        with zipfile.ZipFile(tmp_path / "table.ods", "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            book.writestr(
                "content.xml", f'<table:table table:name="a">{"".join(rows)}</table:table>'
            )
        return tmp_path / "table.ods"

    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    filled = f"<table:table-row>{''.join(map(cell.format, REQUIRED))}</table:table-row>"
    gap = (
        '<table:table-row table:number-rows-repeated="99998"><table:table-cell/></table:table-row>'
    )
    assert read_sheet(save(filled, gap), REQUIRED).header == REQUIRED
    with pytest.raises(SheetError, match=r"99,998 empty rows.*stray cell"):
        read_sheet(save(filled, gap, filled), REQUIRED)
