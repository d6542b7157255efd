"""The reference pages keep up with the declarations that they describe."""

import re
from pathlib import Path

import pytest

from loanlab.core import columns
from loanlab.core.study import Study
from loanlab.loan.columns import APPLICANT, CHART_COUNTS, LOAN_APPS, SURVEY_ANSWERS
from loanlab.loan.experiment import LOAN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_config_reference_has_each_key_with_its_default():
    listed = dict(re.findall(r"^\| `(\w+)` \| (`.*?`|empty) \|", page("config.md"), re.MULTILINE))
    defaults = LOAN.defaults() | Study.defaults()
    assert listed == {key: "empty" if at == "" else f"`{at}`" for key, at in defaults.items()}


def test_the_data_page_names_each_column_and_marks_the_private_ones():
    families = CHART_COUNTS | SURVEY_ANSWERS
    declared = [columns.OTREE_PARTICIPANT, (APPLICANT | columns.PARTICIPANT), *LOAN_APPS.values()]
    rows = {
        f"`{name}`{' †' * column.private}"
        for table in declared
        for name, column in table.items()
        if name not in families
    }
    assert rows - set(re.findall(r"`\w+`(?: †)?", page("data.md"))) == set()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_each_link_leads_to_a_file(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
