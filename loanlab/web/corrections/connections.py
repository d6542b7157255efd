"""Open the database in the data folder through a pool, and check it before anyone uses it.

oTree shares one connection among all threads, so a reader that ends rolls back a writer.
"""

import os
import sys
from pathlib import Path

from otree import database
from sqlalchemy.engine import Connectable

from loanlab.core.errors import LoanlabError
from loanlab.server.backups import back_up
from loanlab.server.claims import claim
from loanlab.server.database import holds_a_study, make_engine
from loanlab.server.folder import DataFolder
from loanlab.web.corrections import page_order
from loanlab.web.corrections.patching import replace

TABLES = database.AnyModel.metadata


def install() -> None:
    if database.IN_MEMORY:
        return
    try:
        replace(database, "engine", make_engine(DataFolder.chosen().database_url()))
    except LoanlabError as error:
        sys.exit(f"Error: {error}")
    database.DBSession.configure(bind=database.engine)
    replace(TABLES, "create_all", _prepare_once)  # oTree calls this when it has imported the apps


def _prepare_once(_bind: Connectable) -> None:
    from loanlab.server import schema  # alembic is slow to import, and bots do not need it

    del TABLES.create_all
    schema.declare_format(TABLES)
    folder = DataFolder.chosen()
    _drop_unused_file(folder)
    try:
        folder.create()
        if "resetdb" not in sys.argv:
            schema.prepare(database.engine, TABLES, folder, page_order.mismatch)
        elif holds_a_study(database.engine):
            claim(folder, folder.served_url())  # not under a running server, wherever it runs
            print(f"Backup: {back_up(database.engine, folder)}")
        if os.environ.get("USE_TIMEOUT_WORKER"):  # oTree's mark of `prodserver`
            folder.remember(folder.database_url())
    except LoanlabError as error:
        sys.exit(f"Error: {error}")


def _drop_unused_file(folder: DataFolder) -> None:
    """oTree leaves an empty database where it runs, which could be taken for the real one."""
    database.sqlite_disk_conn.close()
    if Path.cwd() == folder.project_copy:
        Path(database.DB_FILE).unlink()
