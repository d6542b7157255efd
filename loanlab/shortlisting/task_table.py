"""Read a researcher's own tasks for the shortlisting experiment."""

from collections import Counter
from pathlib import Path

from loanlab.core.errors import ConfigError
from loanlab.files.sheets import Sheet, SheetError, read_sheet
from loanlab.shortlisting.tasks import (
    GENDERS,
    MOST_APPLICANTS,
    MOST_TASKS,
    ROUNDING,
    TASKS,
    Shortlisting,
    Task,
)

COUNTS = ("male_applicants", "female_applicants", "male_shortlisted", "female_shortlisted")


def read_tasks(design: Shortlisting, folder: Path = Path()) -> tuple[Task, ...]:
    """The tasks that a config asks for. A relative `task_file` is looked for in `folder`."""
    if not design.task_file.strip():
        return TASKS
    try:
        sheet = read_sheet(
            folder / Path(design.task_file.strip()).expanduser(),
            ["parity_difference", *COUNTS],
            what="a table with a row for each task",
        )
        return _checked(_tasks_in(sheet), sheet, design)
    except SheetError as error:
        raise ConfigError(f"task_file: {error}") from None


def _tasks_in(sheet: Sheet) -> tuple[Task, ...]:
    if not 2 <= len(sheet) <= MOST_TASKS:
        raise SheetError(f"{sheet.path} should have 2 to {MOST_TASKS} tasks, not {len(sheet):,}")
    # A script gives 0.65 - 0.35 as 0.30000000000000004, which would fall outside the band 0–0.3.
    differences = [round(value, 6) for value in sheet.fractions("parity_difference")]
    if "task_set" in sheet:
        sets = sheet.column("task_set", int)
    else:  # the first task with each difference is in set 1, the second in set 2
        sets = [differences[: row + 1].count(value) for row, value in enumerate(differences)]
    return tuple(map(Task, differences, sets, *(sheet.column(name, int) for name in COUNTS)))


def _checked(tasks: tuple[Task, ...], sheet: Sheet, design: Shortlisting) -> tuple[Task, ...]:
    for index, task in enumerate(tasks):
        if problem := _problem(task):
            raise sheet.error(index, problem)
    if len({task.parity_difference for task in tasks}) < 2:
        raise SheetError(f"{sheet.path} needs at least two different values of parity_difference")
    favored = Counter(task.favors for task in tasks if task.favors)
    if not favored:
        raise SheetError(f"{sheet.path} needs a task in which the two genders' rates differ")
    if len(favored) > 1 and design.favored_gender != "as_listed":
        (usual, _), (odd, _) = favored.most_common()
        raise sheet.error(
            [task.favors for task in tasks].index(odd),
            f"it favours {odd} applicants, but other rows favour {usual} applicants. "
            "If you mean that, set favored_gender to as_listed",
        )
    return tasks


def _problem(task: Task) -> str | None:
    for gender in GENDERS:
        applicants = getattr(task, f"{gender}_applicants")
        shortlisted = getattr(task, f"{gender}_shortlisted")
        if not 1 <= applicants <= MOST_APPLICANTS:
            return f"{gender}_applicants is {applicants}, but it should be 1 to {MOST_APPLICANTS}"
        if not 0 <= shortlisted <= applicants:
            return f"{gender}_shortlisted is {shortlisted}, but it should be 0 to {applicants}"
    if not 1 <= task.task_set <= MOST_TASKS:
        return f"task_set is {task.task_set}, but it should be 1 to {MOST_TASKS}"
    if not 0 <= task.parity_difference <= 1:
        return f"parity_difference is {task.parity_difference:g}, but it should be 0 to 1"
    if abs(abs(task.male_lead) - task.parity_difference) > ROUNDING:
        return (
            f"parity_difference is {task.parity_difference:g}, but "
            f"{task.male_shortlisted} of {task.male_applicants} men and "
            f"{task.female_shortlisted} of {task.female_applicants} women "
            f"give {abs(task.male_lead):.3g}"
        )
    return None
