"""Delete from every backup the answers of those who have withdrawn since it was made."""

import logging
from typing import Any

from sqlalchemy.engine import Engine

from loanlab.core.errors import LoanlabError
from loanlab.server.backups import backups_lock
from loanlab.server.blanking import drop_old_bytes, keep_only
from loanlab.server.database import connect
from loanlab.server.erasure import readable_copies
from loanlab.server.folder import DataFolder

# What a withdrawal leaves in the database. A backup gets it too, so that the pay is not lost.
KEPT = ("_vars", "payoff", "status", "_index_in_pages", "_current_app_name", "_current_page_name")
_PEOPLE = (
    f"SELECT p.id, code, time_started_utc, withdrawn, {', '.join(KEPT)} "
    "FROM otree_participant p JOIN debrief_player ON participant_id = p.id"
)


def delete_from_backups(engine: Engine, folder: DataFolder) -> None:
    """Safe while the server runs. A backup that is as it should be is only read."""
    with backups_lock(folder):
        withdrawn = _people(engine, "withdrawn")
        for copy in readable_copies(engine, folder) if withdrawn else ():
            try:
                _delete_from(copy, withdrawn)
            except LoanlabError as error:  # as on a full disk. The next start tries again
                logging.getLogger(__name__).warning("Withdrawn answers may be left: %s", error)


def _delete_from(copy: Engine, withdrawn: dict[Any, Any]) -> None:
    held = _people(copy, f"p.id IN ({', '.join(str(row.id) for row in withdrawn.values())})")
    stale = [
        withdrawn[who]
        for who, row in held.items()
        if who in withdrawn and not (row.withdrawn and row["_vars"] == withdrawn[who]["_vars"])
    ]
    if not stale:
        return
    with connect(copy) as connection:
        with connection.begin():
            for row in stale:
                keep_only(connection, row.id, row.code, {name: row[name] for name in KEPT})
                mark = "UPDATE debrief_player SET withdrawn = 1 WHERE participant_id = ?"
                connection.execute(mark, row.id)
        drop_old_bytes(connection)


def _people(database: Engine, condition: str) -> dict[Any, Any]:
    """By who they are: after a restore, a place can have had two holders."""
    with connect(database) as connection:
        if not database.dialect.has_table(connection, "debrief_player"):
            return {}
        rows = connection.execute(f"{_PEOPLE} WHERE {condition}")
        return {(row.id, row.code, row.time_started_utc): row for row in rows}
