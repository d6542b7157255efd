import re
from collections import Counter

import pandas as pd

from loanlab.analysis.exports import has_app, read_exports
from tests.support.exports import save
from tests.support.shortlisting import EditedServer, WithoutShortlisting
from tests.support.visitor import Visitor

LOG_STATEMENTS = """
if __name__ == "settings":
    import os, sqlalchemy
    log = open(os.environ["STATEMENTS"], "a", buffering=1)
    sqlalchemy.event.listen(
        sqlalchemy.engine.Engine, "before_cursor_execute", lambda *a: print(repr(a[2]), file=log)
    )
"""
# oTree writes these only when the clock's second has changed.
TIMESTAMPS = re.compile(r".* SET _last_request_timestamp=\? WHERE.*\n|, _last_\w+_timestamp=\?")
VARIES = re.compile(r".*([._]code|_utc|_seconds)")


def loan_study_on(kind, folder):
    """The SQL of one person's ten rounds, and the row that they leave in the export."""
    folder.mkdir()
    log = folder / "statements.txt"
    server = kind(folder, STATEMENTS=str(log))
    with (folder / "settings.py").open("a") as settings:
        settings.write(LOG_STATEMENTS)
    with server:
        session = server.create_session("study1", 1, seed="5")
        visitor = Visitor(session.link).go_to("Round")
        log.write_text("")
        visitor.go_to("Closing")
        statements = Counter(TIMESTAMPS.sub("", log.read_text()).splitlines())
        row = session.row(visitor.go_to("Payment"))
        is_loaded = server.request_session("shortlisting").ok
    return is_loaded, statements, {k: None if VARIES.fullmatch(k) else v for k, v in row.items()}


def test_the_loan_study_runs_the_same_sql_and_stores_the_same_data(tmp_path):
    is_loaded, statements, row = loan_study_on(EditedServer, tmp_path / "with")
    assert is_loaded
    assert statements.total() >= 30
    assert loan_study_on(WithoutShortlisting, tmp_path / "without") == (False, statements, row)


def test_one_sessions_export_is_read_although_it_has_the_other_experiments_columns(
    server, tmp_path
):
    configs = {"loan_game": "study1", "shortlisting": "shortlisting"}
    sessions = {app: server.create_session(config, 1) for app, config in configs.items()}
    for own, session in sessions.items():
        export = read_exports(save(pd.DataFrame(session.export()), tmp_path / f"{own}.csv"))
        assert all(f"{app}.1.subsession.round_number" in export for app in configs)
        assert [app for app in configs if has_app(export, app).any()] == [own]
