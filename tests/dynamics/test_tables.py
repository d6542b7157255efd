import numpy as np
import pytest

from loanlab.dynamics import read_fico, read_population
from loanlab.files.sheets import SheetError

TABLE = """group,score,share,repay_rate
North,400,0.25,0.3
North,800,0.75,0.9
South,800,0.1,0.95
South,600,0.4,0.7
South,400,0.5,0.2
"""
NAMES = "Non- Hispanic white,Black,Hispanic,Asian"
MADE_UP_FICO = {
    "totals.csv": f"Kind,{NAMES}\nSSA,700,150,100,50\n",
    "transrisk_cdf_by_race_ssa.csv": f"Score,{NAMES}\n0,10,30,20,5\n4.2,40,80,50,5\n"
    "100,100,100,100,100\n",
    "transrisk_performance_by_race_ssa.csv": f"Score,{NAMES}\n0,90,95,92,80\n4.2,50,60,55,40\n"
    "100,1,2,3,4\n",
}


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "people.csv").write_text(text, "utf-8")
        return read_population(tmp_path / "people.csv")

    return read_text


def with_sizes(*sizes):
    rows = zip(TABLE.splitlines(), ["group_size", *sizes], strict=True)
    return "".join(f"{row},{size}\n" for row, size in rows)


def write_fico(folder, old="", new=""):
    for name, text in MADE_UP_FICO.items():
        (folder / name).write_text(text.replace(old, new))
    return folder


@pytest.mark.parametrize(
    "text", [TABLE, "\ufeffOur borrowers\n\n" + TABLE.upper().replace(",", ";").replace(".", ",")]
)
def test_groups_may_list_different_scores_in_any_order(read, text):
    population = read(text)
    assert population.groups == ("north", "south")
    assert population.scores.tolist() == [400, 600, 800]
    assert population.shares == pytest.approx(np.array([[0.25, 0, 0.75], [0.5, 0.4, 0.1]]))
    assert population.repay_rates[0] == pytest.approx([0.3, 0.6, 0.9])
    assert population.sizes[0] == population.sizes[1]


@pytest.mark.parametrize(
    "text",
    [
        "group,score,share,repay_rate\na,1,12.5%,0.5%\na,2,87.5%,0.9\nb,1,100%,1%\n",
        "group;score;share;repay_rate\na;1;12,500 %;0,5\u00a0%\na;2;87,500 %;90 %\nb;1;1;1 %\n",
    ],
)
def test_a_cell_with_a_percent_sign_is_read_as_a_spreadsheet_means_it(read, text):
    population = read(text)
    assert population.shares == pytest.approx(np.array([[0.125, 0.875], [1, 0]]))
    assert population.repay_rates == pytest.approx(np.array([[0.005, 0.9], [0.01, 0.01]]))


def test_shares_of_the_whole_table_give_the_sizes(read):
    population = read("group,score,share,repay_rate\na,1,.2,.5\na,2,.6,.9\nb,1,.1,.5\nb,2,.1,.9\n")
    assert population.sizes == pytest.approx([8000, 2000])
    assert population.shares[0] == pytest.approx([0.25, 0.75])


def test_a_size_may_be_given_once_or_on_every_row(read):
    assert read(with_sizes(900, "", 100, 100, 100)).sizes.tolist() == [900, 100]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("0.75", "-0.75"), "row 3: share is -0.75, but must be from 0 to 1"),
        (TABLE.replace("0.95", "95"), "row 4: repay_rate is 95.*as 0.25 or 25%"),
        (TABLE.replace("0.95", "950%"), "row 4: repay_rate is 9.5, but must be from 0 to 1"),
        (TABLE.replace("600", "60%"), "row 5: score is '60%', which is not a number"),
        (TABLE.replace("0.4", "0.3"), "row 4: the shares of south.* add up to 0.9"),
        (TABLE.replace("0.7\n", "\n"), "row 5: repay_rate is empty"),
        (TABLE.replace("0.7\n", "nan\n"), "row 5: repay_rate is 'nan'"),
        (TABLE.replace("600", "800"), "row 5: South already has score 800, in row 4"),
        (TABLE.replace("repay_rate", "default_rate"), "no column repay_rate"),
        (TABLE.split("South")[0], "from 2 to 6 groups, but has 1"),
        (TABLE + "".join(f"West,{n}.5,0,1\n" for n in range(2000)), "2,000 different scores"),
        (with_sizes(900, 800, 100, 100, 100), "row 3: group_size is 800"),
        (with_sizes(900, 900, "", "", ""), "row 4: group_size is empty"),
        (with_sizes("9.000", "", 100, "", ""), "row 2: group_size is .* no thousands separator"),
    ],
    ids=lambda value: value[:30],
)
def test_a_table_that_makes_no_sense_is_refused_with_its_row_and_cause(read, text, message):
    with pytest.raises(SheetError, match=message):
        read(text)


def test_fico_percentiles_become_scores_and_defaults_become_repayments(tmp_path):
    population = read_fico(write_fico(tmp_path)).select(["Black", " white"])
    assert population.scores == pytest.approx([300, 375, 850])
    assert population.sizes.tolist() == [150, 700]
    assert population.shares[0] == pytest.approx([0.3, 0.5, 0.2])
    assert population.repay_rates[1] == pytest.approx([0.1, 0.5, 0.99])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4.2,40,80", "4.2,40,20", "row 3: Black is cumulative, so it cannot fall"),
        ("100,100,100,100,100\n", "", "row 3: Score ends at 4.2"),
        ("4.2,50", "5,50", "do not list the same scores"),
        ("0,90,95", "0,90,95%", "row 2: Black is '95%'"),  # never 0.95 percent
        ("0,90,95", "0,90,195", "row 2: Black is 195"),
    ],
)
def test_damaged_fico_tables_are_refused(tmp_path, old, new, message):
    with pytest.raises(SheetError, match=message):
        read_fico(write_fico(tmp_path, old, new))
