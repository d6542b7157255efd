"""The folder that holds a study's database, secrets and backups."""

import os
import secrets
from pathlib import Path

from sqlalchemy.engine.url import URL, make_url

from loanlab.core.errors import LoanlabError

DEFAULT = "loanlab-data"
SECRET_BYTES = {"OTREE_ADMIN_PASSWORD": 10, "OTREE_REST_KEY": 32, "OTREE_SECRET_KEY": 32}


class DataFolder:
    """The odd names keep the contents out of `otree zip`, which ignores .gitignore.

    It skips only names that end in `.env` or `db.sqlite3`, or that contain `__temp`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        # In a folder of its own, because SQLite keeps the latest answers in a file beside it.
        self.database = path / "database.env" / "db.sqlite3"
        self.logins = self.database.with_name("logins.txt")
        self.secrets_file = path / "secrets.env"
        self.journal = path / "journal.env"
        self.backups = path / "backups"
        self.project_copy = path / "__temp_project"
        self._record = self.database.with_name("last_served.txt")
        self._own_url = f"sqlite:///{self.database}"

    @classmethod
    def chosen(cls, path: Path | None = None) -> "DataFolder":
        given = path or os.environ.get("LOANLAB_DATA")
        return cls(Path(given or _default()).expanduser().resolve())

    def create(self) -> None:
        if self.path.is_file():
            raise LoanlabError(f"{self.path} is a file, but the data need a folder")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._hide_from_git()
        for folder in (self.database.parent, self.backups):
            folder.mkdir(mode=0o700, exist_ok=True)

    def _hide_from_git(self) -> None:
        """All of the folder, or only our own files where it has others, as with `--data .`."""
        ours = [
            self.database.parent,
            self.secrets_file,
            self.journal,
            self.backups,
            self.project_copy,
        ]
        is_shared = any(path not in ours for path in self.path.iterdir())
        wanted = [f"/{path.name}" for path in ours] if is_shared else ["*"]
        gitignore = self.path / ".gitignore"
        lines = gitignore.read_text("utf-8").splitlines() if gitignore.exists() else []
        if "*" not in lines and (missing := [line for line in wanted if line not in lines]):
            gitignore.write_text("\n".join(lines + missing) + "\n", "utf-8")

    def database_url(self) -> str:
        """The database to serve. A forgotten DATABASE_URL must not open a stale or empty one."""
        given, last = _given_url(), self._last_served()
        if not given and last not in (None, self._own_url):
            raise LoanlabError(
                f"{self.path} last served {last}, but DATABASE_URL is not set. "
                f"Set it to that database, or to {self._own_url} to change to SQLite"
            )
        return given or self._own_url

    def served_url(self) -> str:
        """The database that this folder last served, and so the one that its backups are of."""
        given, last = _given_url(), self._last_served()
        if given and last and _without_password(given) != last:
            raise LoanlabError(
                f"{self.path} last served {last}, but DATABASE_URL names "
                f"{_without_password(given)}. Correct DATABASE_URL or --data"
            )
        return given or last or self._own_url

    def remember(self, url: str) -> None:
        """The folder's own file is noted without its path, so that the folder can be moved."""
        self._record.write_text("" if url == self._own_url else _without_password(url), "utf-8")

    def _last_served(self) -> str | None:
        return (self._record.read_text("utf-8") or self._own_url) if self._record.exists() else None

    def secrets(self) -> dict[str, str]:
        """Each secret from the environment, or else from the file, where it is made just once."""
        self.secrets_file.touch(mode=0o600)
        lines = self.secrets_file.read_text("utf-8-sig").splitlines()
        pairs = (line.partition("=") for line in lines)
        stored = {name.strip(): value.strip() for name, _, value in pairs}
        for name, size in SECRET_BYTES.items():
            if not (os.environ.get(name) or stored.get(name)):
                stored[name] = secrets.token_hex(size)
                lines.append(f"{name}={stored[name]}")
                self.secrets_file.write_text("\n".join(lines) + "\n", "utf-8")
        return {name: os.environ.get(name) or stored[name] for name in SECRET_BYTES}


def _default() -> Path:
    """The same folder from anywhere in a project, or in the data folder itself."""
    here = Path.cwd()
    if (here / DEFAULT).is_dir():
        return here / DEFAULT
    for folder in (here, *here.parents):
        if DataFolder(folder).database.parent.is_dir():
            return folder
        if (folder / "consent" / "__init__.py").is_file():
            return folder / DEFAULT
    return here / DEFAULT


def _given_url() -> str | None:
    scheme, _, rest = os.environ.get("DATABASE_URL", "").partition("://")
    if scheme == "sqlite" and rest[1:] not in ("", ":memory:"):
        return f"sqlite:///{Path(rest[1:]).resolve()}"
    if scheme in ("postgres", "postgresql", "postgresql+psycopg2"):
        return f"postgresql://{rest}"
    if scheme:
        raise LoanlabError("DATABASE_URL should be postgresql://USER:PASSWORD@HOST/NAME")
    return None


def _without_password(url: str) -> str:
    if url.startswith("sqlite"):
        return url
    parts = make_url(url)
    options = {name: value for name, value in parts.query.items() if name != "password"}
    where = {"host": parts.host, "port": parts.port, "database": parts.database}
    return str(URL(parts.drivername, parts.username, query=options, **where))
