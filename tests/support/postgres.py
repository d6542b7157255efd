"""A real PostgreSQL server of our own, on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path

import psycopg2


def find_programs():
    """The folder of `initdb`, or None where PostgreSQL is missing. Debian keeps it off PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).parent if initdb else None


class Postgres:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="loanlab-postgres-"))
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        self.numbers = count(1)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "loanlab", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def process_id(self):
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def new_database(self):
        """The URL of an empty database."""
        server, name = f"postgresql://loanlab@127.0.0.1:{self.port}", f"study{next(self.numbers)}"
        with closing(psycopg2.connect(f"{server}/postgres")) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def table_bytes(self, url):
        """A database's files, with whatever PostgreSQL still had in memory."""
        with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
            cursor.execute("CHECKPOINT")
            cursor.execute("SELECT oid FROM pg_database WHERE datname = current_database()")
            files = (self.folder / "data" / "base" / str(cursor.fetchone()[0])).iterdir()
        return b"".join(file.read_bytes() for file in files)

    def _run(self, program, *arguments):
        command = [find_programs() / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL
        )
