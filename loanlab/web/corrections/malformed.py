"""Refuse what no page of ours would send. oTree answers it with a 500 and a traceback."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

from itsdangerous import BadSignature
from otree.database import DBWrapper, NoResultFound
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import sessions
from starlette.responses import Response
from starlette.types import Scope

from loanlab.web.corrections import notices
from loanlab.web.corrections.patching import replace

METHODS = ("GET", "HEAD", "POST")  # Starlette would call any attribute that a method spells
SCHEMES = ("http", "https", "ws", "wss")  # a proxy's header sets it
HOST = re.compile(r"[\w.:\[\]-]+", re.ASCII)
NOT_ALLOWED = Response("Method Not Allowed", 405, {"allow": ", ".join(METHODS)}, "text/plain")


def install() -> None:
    replace(sessions, "BadTimeSignature", BadSignature)  # so that any bad cookie counts as none
    replace(DBWrapper, "get_or_404", _get_or_404)


def refusal(scope: Scope) -> Response | notices.Notice | None:
    headers = Headers(scope=scope)
    if scope.get("method", "GET") not in METHODS:
        return NOT_ALLOWED
    is_malformed = (
        "\0" in scope["path"]
        or b"%00" in scope["query_string"]
        or scope["scheme"] not in SCHEMES
        or not _is_host(headers.get("host", "localhost"))
        or "multipart/" in headers.get("content-type", "").lower()  # oTree takes no uploads
    )
    return notices.BAD_REQUEST if is_malformed else None


def _is_host(text: str) -> bool:
    try:
        return bool(HOST.fullmatch(text) and urlsplit(f"//{text}").hostname)
    except ValueError:
        return False


def is_bad_json(scope: Scope, body: bytes) -> bool:
    """oTree parses the body before it checks the REST key."""
    if not (body and scope["path"].startswith("/api/")):
        return False
    try:
        return not isinstance(json.loads(body), dict)
    except (ValueError, RecursionError):
        return True


def _get_or_404(self: DBWrapper, model: Any, msg: str = "", **values: Any) -> Any:
    try:
        return model.objects_get(**values)
    except NoResultFound:
        raise HTTPException(404, notices.NOT_FOUND) from None
