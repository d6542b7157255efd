"""A shortlisting session from before the second attention check keeps its one."""

import pandas as pd

from loanlab.analysis.pipeline import analyze
from loanlab.analysis.results import Options
from loanlab.shortlisting.tasks import ATTENTION_ANSWER, RATINGS
from tests.support.shortlisting import EditedServer, task_file
from tests.support.visitor import Visitor

AS_IT_WAS = """
def creating_session(subsession):
    rating.store_tasks(subsession.session)
    del subsession.session.vars["asks_second_check"]
"""


def test_it_asks_one_check_and_those_who_pass_it_are_analyzed(tmp_path):
    server = EditedServer(tmp_path / "project")
    with (server.folder / "shortlisting/__init__.py").open("a") as app:
        app.write(AS_IT_WAS)
    tasks = task_file(tmp_path / "tasks.csv", "0,10,10,5,5", "0.2,10,10,6,4", "0.6,10,10,8,2")
    with server:
        session = server.create_session("shortlisting", 2, task_file=str(tasks))
        for check in (ATTENTION_ANSWER, ATTENTION_ANSWER + 1):
            visitor, pages = Visitor(session.link).go_to("Task"), ""
            for rating in (3, 3, 5, 4, 1):
                pages += visitor.html
                visitor.submit(attention_check=check, **{item.name: rating for item in RATINGS})
            assert 'name="attention_check"' in pages and "attention_check_2" not in pages
            visitor.go_to("Payment")
        (tmp_path / "wide.csv").write_bytes(server.rest("GET", "/api/export_wide").content)
    analyze([tmp_path / "wide.csv"], tmp_path / "results", Options())
    assert list(pd.read_csv(tmp_path / "results/participants.csv")["included"]) == [True, False]
