import csv
import shutil

import matplotlib as mpl
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from loanlab.reporting.figures import legend_above, new_figure, save_figure, styled
from loanlab.reporting.report import Bullets, Chart, Note, Section, Table, write_report
from loanlab.reporting.tables import write_csv

MARKUP = '"><script>document.title = "ran"</script>'


@styled
def draw():
    figure, panels = new_figure(1, 2)
    for axes in panels:
        axes.plot([-1, 1], label="From $1 to $2")
    legend_above(figure)
    return figure


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("figures") / "cost_0.5"
    return save_figure(draw(), path, "Synthetic data"), path.with_name("cost_0.5.pdf")


def test_a_figure_is_stamped_and_names_each_line_once(saved):
    svg, _ = saved
    assert "Synthetic data" in svg
    assert svg.count(">From $1 to $2<") == 1


def test_the_pdf_embeds_a_font_that_publishers_accept(saved):
    pdf = saved[1].read_bytes()
    assert pdf.count(b"/FontFile2") == 1
    assert b"/Type3" not in pdf


@pytest.mark.filterwarnings("error")
def test_letters_beyond_the_small_font_are_still_drawn(tmp_path):
    figure, (axes,) = new_figure()
    axes.set_title("Zaufanie do SI: łatwość, доверие")
    save_figure(figure, tmp_path / "polish")
    assert b"DejaVuSans" in (tmp_path / "polish.pdf").read_bytes()


def test_drawing_again_gives_the_same_bytes_and_leaves_matplotlib_as_it_was(saved, tmp_path):
    with mpl.rc_context({"font.size": 31}):
        assert save_figure(draw(), tmp_path / "again", "Synthetic data") == saved[0]
        assert mpl.rcParams["font.size"] == 31
    assert (tmp_path / "again.pdf").read_bytes() == saved[1].read_bytes()


def test_table_cells_are_formatted_by_type():
    frame = pd.DataFrame(
        {
            "text": ["a-b", None],
            "count": pd.array([12000, None], dtype="Int64"),
            "effect": [-0.001, -1.5],
            "rate": [0.25, float("nan")],
            "kept": [True, False],
        }
    )
    table = Table(frame, "Caption", {"rate": ".0%"})
    assert table.rows == [["a-b", "12,000", "0.00", "25%", "Yes"], ["–", "–", "−1.50", "–", "No"]]
    assert table.aligns_right == [False, True, True, True, False]


def test_csv_text_cannot_run_as_a_formula_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame(
        {"=name": ["=1+1", "a\r=b"], "kind": pd.Categorical(["@x", None]), "mixed": [-1, "-x"]}
    )
    write_csv(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["'=name", "kind", "mixed"], ["'=1+1", "'@x", "-1"], ["a\r=b", "", "'-x"]]
    assert frame["=name"][0] == "=1+1"


def test_a_report_opens_alone_fits_a_phone_and_keeps_text_as_text(saved, tmp_path):
    wide = pd.DataFrame({f"{MARKUP}{number}": [MARKUP] for number in range(6)})
    blocks = [
        MARKUP,
        Note(MARKUP),
        Bullets([MARKUP]),
        Section(MARKUP, [Table(wide, MARKUP, note=MARKUP), Chart(saved[0], MARKUP, MARKUP)]),
    ]
    path = tmp_path / "report.html"
    write_report(path, MARKUP, [Section(MARKUP, blocks)], subtitle=MARKUP, stamp="Test data")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 360, "height": 700})
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(path.as_uri())
        assert requested == [path.as_uri()]
        assert page.locator("script").count() == 0
        assert page.inner_text(".stamp") == "Test data"
        assert page.inner_text(page.get_attribute("nav a", "href") + " h2") == MARKUP
        assert page.get_attribute("img", "alt") == MARKUP
        assert page.evaluate("document.images[0].naturalWidth") > 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
