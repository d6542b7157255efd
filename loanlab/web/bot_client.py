"""How a bot reaches the pages: by calling the app in its own process.

oTree's client spends more on cookies, proxies and threads than the pages spend on the study.
"""

import asyncio
from contextvars import copy_context
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode, urljoin, urlsplit

from otree.database import db
from otree.views import abstract
from starlette import endpoints
from starlette.datastructures import Headers
from starlette.types import Message

from loanlab.web.corrections.patching import replace

HOST = "testserver"
MOST_REDIRECTS = 30
HEADERS = [
    (b"host", HOST.encode()),
    (b"user-agent", b"testclient"),
    (b"content-type", b"application/x-www-form-urlencoded"),
]


class Answer(NamedTuple):
    url: str
    status_code: int
    headers: Headers
    content: bytes


class BotClient:
    """As much of a `requests.Session` as oTree's bots use. Making one gives up the threads."""

    def __init__(self) -> None:
        from otree.asgi import app  # it needs every app to have been imported

        self.app = app
        for module in (abstract, endpoints):
            replace(module, "run_in_threadpool", _run_here)

    def get(self, url: str, allow_redirects: bool = True) -> Answer:
        return self._follow(self._ask("GET", urljoin(f"http://{HOST}", url), b""))

    def post(self, url: str, fields: dict[str, Any], allow_redirects: bool = True) -> Answer:
        given = {name: value for name, value in fields.items() if value is not None}
        return self._follow(self._ask("POST", url, urlencode(given, doseq=True).encode()))

    def _follow(self, answer: Answer) -> Answer:
        for _ in range(MOST_REDIRECTS):
            if "location" not in answer.headers:
                return answer
            answer = self._ask("GET", urljoin(answer.url, answer.headers["location"]), b"")
        raise RuntimeError(f"{answer.url} redirects without end")

    def _ask(self, method: str, url: str, body: bytes) -> Answer:
        address = urlsplit(url)
        scope = {
            "type": "http",
            "scheme": "http",
            "method": method,
            "path": unquote(address.path),
            "query_string": address.query.encode(),
            "headers": HEADERS,
        }
        sent: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def send(message: Message) -> None:
            sent.append(message)

        # A bot's own code has a database session apart from the pages'. Keep the two in step.
        db._db.flush()
        copy_context().run(_complete, self.app(scope, receive, send))
        db.expire_all()
        start, end = sent
        return Answer(url, start["status"], Headers(scope=start), end["body"])


async def _run_here(function: Any, *arguments: Any, **options: Any) -> Any:
    return copy_context().run(function, *arguments, **options)


def _complete(request: Any) -> None:
    """With one bot at a time little has to wait. Without a running loop, a page may start one."""
    for future in request.__await__():
        future.get_loop().run_until_complete(asyncio.wait([future]))
