"""Back up and erase from the admin. Await these in a request or socket that holds oTree's lock."""

from pathlib import Path

from otree import database
from starlette.concurrency import run_in_threadpool

from loanlab.server import backups, erasure
from loanlab.server.folder import DataFolder


async def back_up() -> Path | None:
    """Copy what has been committed. None under `otree devserver`, which stores nothing."""
    folder = _folder()
    return await run_in_threadpool(backups.back_up, database.engine, folder) if folder else None


async def find(person: str) -> erasure.Traces:
    """What `erase` would remove. Raises LoanlabError if nobody has that ID."""
    return await run_in_threadpool(erasure.find, person, database.engine, _folder())


async def erase(person: str) -> erasure.Traces:
    """Commits by itself, and discards whatever the request has changed so far."""
    database.db.rollback()  # the request's own transaction would keep the old bytes alive
    return await run_in_threadpool(erasure.erase, person, database.engine, _folder())


def _folder() -> DataFolder | None:
    return None if database.IN_MEMORY else DataFolder.chosen()
