"""Who may see what. settings.py asks here, because oTree derives its keys as soon as it loads."""

import os
import secrets
import sys
from typing import NamedTuple

from loanlab.core.errors import LoanlabError


class Access(NamedTuple):
    secret_key: str
    admin_password: str
    auth_level: str | None
    debug: bool


def access() -> Access:
    """Locked and without debug output, except for trials whose data are only in memory."""
    auth_level = os.environ.get("OTREE_AUTH_LEVEL")
    if os.environ.get("OTREE_IN_MEMORY"):  # `otree devserver` and `otree test`
        debug = os.environ.get("OTREE_PRODUCTION", "") in ("", "0")
        password = os.environ.get("OTREE_ADMIN_PASSWORD", "")
        return Access(secrets.token_hex(), password, auth_level, debug)
    if not os.environ.get("USE_TIMEOUT_WORKER"):  # oTree's mark of `prodserver`
        return Access(secrets.token_hex(), secrets.token_hex(), "STUDY", debug=False)
    found = _server_secrets()
    os.environ["OTREE_REST_KEY"] = found["OTREE_REST_KEY"]  # oTree has no setting for this one
    key, password = found["OTREE_SECRET_KEY"], found["OTREE_ADMIN_PASSWORD"]
    return Access(key, password, "DEMO" if auth_level == "DEMO" else "STUDY", debug=False)


def _server_secrets() -> dict[str, str]:
    from loanlab.server.claims import claim  # every command reads settings.py; few need these
    from loanlab.server.folder import DataFolder

    folder = DataFolder.chosen()
    try:
        os.environ["DATABASE_URL"] = folder.database_url()
        claim(folder, os.environ["DATABASE_URL"])
        return folder.secrets()
    except (LoanlabError, OSError) as error:
        sys.exit(f"Error: {error}")
