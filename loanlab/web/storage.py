"""Reach the data folder and its backups, from a request or socket that holds oTree's lock."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from otree import database
from otree.middleware import lock2 as otree_lock
from sqlalchemy import event
from starlette.concurrency import run_in_threadpool

from loanlab.server import backups, erasure, withdrawn
from loanlab.server.folder import DataFolder

_background = ThreadPoolExecutor(1)


async def back_up() -> Path | None:
    """Copy what has been committed. None under `otree devserver`, which stores nothing."""
    folder = data_folder()
    return await run_in_threadpool(backups.back_up, database.engine, folder) if folder else None


async def find(person: str) -> erasure.Traces:
    """What `erase` would remove. Raises LoanlabError if nobody has that ID."""
    return await _while_people_play(erasure.find, person)


async def erase(person: str) -> erasure.Traces:
    """Commits by itself, and discards whatever the request has changed so far."""
    database.db.rollback()  # the request's own transaction would keep the old bytes alive
    return await _while_people_play(erasure.erase, person)


async def _while_people_play(work: Callable[..., erasure.Traces], person: str) -> erasure.Traces:
    """Going through every backup takes long, so the request gives up its turn meanwhile."""
    if not (folder := data_folder()):  # a database in memory has only one connection
        return await run_in_threadpool(work, person, database.engine, None)
    otree_lock.release()
    try:
        return await run_in_threadpool(work, person, database.engine, folder)
    finally:
        await otree_lock.acquire()


def delete_withdrawn_from_backups() -> None:
    """Once the request has been committed, and without holding up play."""
    if folder := data_folder():
        event.listen(database.db._db, "after_commit", lambda _: _begin_deleting(folder), once=True)


def _begin_deleting(folder: DataFolder) -> None:
    job = _background.submit(withdrawn.delete_from_backups, database.engine, folder)
    job.add_done_callback(lambda done: done.result())  # or a failure would not be logged


def data_folder() -> DataFolder | None:
    return None if database.IN_MEMORY else DataFolder.chosen()
