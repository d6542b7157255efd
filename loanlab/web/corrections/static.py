"""Serve static files from memory, compressed and cacheable, without oTree's lock."""

import gzip
import hashlib
import mimetypes
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from otree import settings
from otree.common2 import static_files_app
from otree.templating import nodes
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from loanlab.web.corrections.patching import replace

LARGEST_KEPT_BYTES = 1_000_000


class Asset(NamedTuple):
    content: bytes
    compressed: bytes
    version: str


def install() -> None:
    replace(nodes, "url_of_static_file", versioned_url)


def versioned_url(name: str) -> str:
    """A URL that changes with the file, so browsers may keep what it gave them."""
    static_files_app.assert_file_exists(name)
    asset = _asset(name)
    return f"/static/{name}?v={asset.version}" if asset else f"/static/{name}"


def is_static(path: str) -> bool:
    return path.startswith("/static/") or path == "/favicon.ico"


async def serve(scope: Scope, receive: Receive, send: Send) -> None:
    name = scope["path"].removeprefix("/static").lstrip("/")
    try:
        asset = await run_in_threadpool(_asset, name)
        if asset is None:
            return await static_files_app({**scope, "path": name}, receive, send)
    except OSError:  # a name that no file can have
        return await Response(status_code=404)(scope, receive, send)
    wanted = Headers(scope=scope)
    is_versioned = scope["query_string"] == f"v={asset.version}".encode()
    headers = {
        "cache-control": "max-age=31536000, immutable" if is_versioned else "max-age=600",
        "etag": f'W/"{asset.version}"',
        "vary": "accept-encoding",
    }
    if wanted.get("if-none-match") == headers["etag"]:
        return await Response(None, 304, headers)(scope, receive, send)
    content = asset.content
    if "gzip" in wanted.get("accept-encoding", "") and len(asset.compressed) < len(content):
        content, headers["content-encoding"] = asset.compressed, "gzip"
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return await Response(content, 200, headers, media_type)(scope, receive, send)


def _asset(name: str) -> Asset | None:
    """None for a file that is missing or large. `otree devserver` sees edits at once."""
    return _load.__wrapped__(name) if settings.DEBUG else _load(name)


@lru_cache(maxsize=256)
def _load(name: str) -> Asset | None:
    for folder in (Path(folder).resolve() for folder in static_files_app.all_directories):
        path = (folder / name).resolve()
        if path.is_relative_to(folder) and path.is_file():
            if path.stat().st_size > LARGEST_KEPT_BYTES:
                return None
            content = path.read_bytes()
            return Asset(content, gzip.compress(content), hashlib.sha256(content).hexdigest()[:10])
    return None
