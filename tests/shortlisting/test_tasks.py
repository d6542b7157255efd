from collections import Counter
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loanlab.core.assignment import assign
from loanlab.core.errors import ConfigError
from loanlab.experiments import check_config, design_of
from loanlab.project import session_config
from loanlab.shortlisting.task_table import read_tasks
from loanlab.shortlisting.tasks import GENDERS, TASKS, TRAINING, Shortlisting, Task, tasks_for
from tests.support.shortlisting import HEADER, task_file

ROWS = ("0,10,20,5,10", "0.33,30,30,20,10", "0,4,4,1,1")
seeds = st.integers(0, 10**11)


def read(path, **config):
    return read_tasks(Shortlisting(task_file=str(path), **config))


def test_each_difference_comes_twice_exactly_with_other_numbers_of_applicants():
    sizes = {Fraction(tenths, 10): set() for tenths in range(11)}
    for task in TASKS:
        gap = Fraction(task.male_shortlisted, task.male_applicants)
        gap -= Fraction(task.female_shortlisted, task.female_applicants)
        assert task.parity_difference == float(gap)
        sizes[gap].add((task.male_applicants, task.female_applicants))
    assert len(TASKS) == 22
    assert [len(different) for different in sizes.values()] == [2] * 11


@given(seeds, st.integers(1, 20_000), st.sampled_from(GENDERS))
def test_everyone_gets_the_training_and_then_every_task_favouring_one_gender(seed, who, favored):
    tasks = tasks_for(TASKS, favored, seed, who)
    assert {task.favors for task in tasks} == {favored, None}
    as_listed = tasks if favored == "male" else [task.mirrored() for task in tasks]
    assert tuple(as_listed[:2]) == TRAINING
    assert sorted(as_listed[2:]) == sorted(TASKS)


def test_the_order_depends_on_the_seed_and_the_person_alone():
    orders = [tuple(tasks_for(TASKS, "male", *key)) for key in [(1, 1), (1, 1), (1, 2), (2, 1)]]
    assert orders[0] == orders[1]
    assert len(set(orders)) == 3


@given(seeds, st.integers(1, 20))
def test_counterbalancing_is_exact_after_every_pair(seed, pairs):
    design = design_of({"app_sequence": ["shortlisting"]})
    cells = [assign(design, False, seed, 0, position) for position in range(2 * pairs)]
    assigned = Counter(cell["favored_gender"] for cell in cells)
    assert assigned == {"male": pairs, "female": pairs}


def test_an_unknown_gender_is_refused_by_its_key():
    with pytest.raises(ConfigError, match="favored_gender cannot be 'men'"):
        check_config(session_config("shortlisting", {"favored_gender": "men"}))


def test_a_repeated_difference_starts_the_next_set_unless_sets_are_given(tmp_path):
    assert read(task_file(tmp_path / "a.csv", *ROWS)) == (
        Task(0, 1, 10, 20, 5, 10),
        Task(0.33, 1, 30, 30, 20, 10),
        Task(0, 2, 4, 4, 1, 1),
    )
    given = task_file(tmp_path / "b.csv", *(f"{r},3" for r in ROWS), header=f"{HEADER},task_set")
    assert [task.task_set for task in read(given)] == [3, 3, 3]


def test_a_difference_may_be_a_percentage_or_carry_a_scripts_rounding_error(tmp_path):
    rows = [f"{gap},20,20,13,7" for gap in (0.3, 0.65 - 0.35, "30%")]
    tasks = read(task_file(tmp_path / "tasks.csv", *rows, ROWS[0]))
    assert [task[:2] for task in tasks] == [(0.3, 1), (0.3, 2), (0.3, 3), (0, 1)]


def test_a_table_means_the_same_however_it_was_saved(tmp_path):
    clean = read(task_file(tmp_path / "clean.csv", *ROWS))
    german = [row.replace(",", ";").replace(".", ",") for row in ROWS]
    header = "My tasks\n\n" + HEADER.replace(",", ";").replace("_", " ").title()
    assert read(task_file(tmp_path / "german.csv", *german, header=header)) == clean
    book = openpyxl.Workbook()
    for row in [HEADER.split(","), *(list(map(float, row.split(","))) for row in ROWS)]:
        book.active.append(row)
    book.save(tmp_path / "tasks.xlsx")
    assert read(tmp_path / "tasks.xlsx") == clean


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0.5,10,10,8,2", "parity_difference is 0.5, but 8 of 10 men and 2 of 10 women give 0.6"),
        ("0.5,10,10,11,6", "male_shortlisted is 11, but it should be 0 to 10"),
        ("0.5,10,10,4,-1", "female_shortlisted is -1"),
        ("0.5,10,0,5,0", "female_applicants is 0"),
        ("0.5,1000,10,500,0", "male_applicants is 1000, but it should be 1 to 100"),
        ("-0.5,10,10,0,5", "parity_difference is -0.5, but it should be 0 to 1"),
        ("0.5,10,10,7.5,2.5", "male_shortlisted is '7.5', which is not a whole number"),
        ("0.5,10,10,,2", "male_shortlisted is empty"),
        ("0.5,10,10,2,7", "it favours female applicants.* as_listed"),
    ],
)
def test_an_inconsistent_row_is_refused_by_name(tmp_path, row, cause):
    path = task_file(tmp_path / "tasks.csv", *ROWS, row)
    with pytest.raises(ConfigError, match=rf"task_file: .*tasks\.csv, row 5: {cause}"):
        session_config("shortlisting", {"task_file": path})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (ROWS * 21, "2 to 60 tasks, not 63"),
        ((), "not 0"),
        (ROWS[::2], "two different values"),
        ((ROWS[0], "0.001,4,4,1,1"), "rates differ"),
    ],
)
def test_a_table_that_cannot_be_run_or_analyzed_is_refused(tmp_path, rows, cause):
    with pytest.raises(ConfigError, match=cause):
        read(task_file(tmp_path / "tasks.csv", *rows))


def test_a_table_that_favours_both_genders_is_shown_as_listed(tmp_path):
    path = task_file(tmp_path / "tasks.csv", *ROWS, "0.5,10,10,2,7")
    tasks = read(path, favored_gender="as_listed")
    shown = tasks_for(tasks, "as_listed", seed=1, who=1)
    assert sorted(shown[2:]) == sorted(tasks)
    assert [task.favors for task in shown[:2]] == ["male", "female"]


def test_the_training_favours_the_same_gender_as_a_table_that_is_shown_as_listed():
    shown = tasks_for([task.mirrored() for task in TASKS], "as_listed", seed=1, who=1)
    assert {task.favors for task in shown} == {"female", None}
