"""One request to Prolific: its token, what may be tried again, and its errors in plain words."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import requests

from loanlab.core.errors import LoanlabError

_BUSY = 429


class ProlificError(LoanlabError):
    """The call did nothing, or is safe to make again."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class InDoubtError(ProlificError):
    """A call that must not be made twice may or may not have taken effect."""


@dataclass(frozen=True)
class Connection:
    token: str = field(repr=False)
    address: str
    timeout: float = 30
    waits: Sequence[float] = (1, 2, 4, 8)
    """Seconds before each further try, when Prolific is busy or failing."""

    def __post_init__(self) -> None:
        address = urlsplit(self.address)
        if address.scheme != "https" and address.hostname not in ("127.0.0.1", "localhost", "::1"):
            raise ProlificError("PROLIFIC_URL must start with https://, to protect the token")
        if not (self.token.isascii() and self.token.isprintable()):
            raise ProlificError("PROLIFIC_TOKEN has a character that no token has. Copy it again")

    @classmethod
    def from_environment(cls) -> Self | None:
        """None without a token. The variables are those of Prolific's own CLI."""
        token = os.environ.get("PROLIFIC_TOKEN", "").strip()
        address = os.environ.get("PROLIFIC_URL") or "https://api.prolific.com"
        return cls(token, address) if token else None

    def ask(self, method: str, path: str, **content: Any) -> Any:
        """Make a call that is safe to repeat. `content` is `json` or `params`."""
        for wait in self.waits:
            try:
                return self._send(method, path, content)
            except ProlificError as error:
                if not (error.status == _BUSY or (error.status or 0) >= 500):
                    raise
            time.sleep(wait)
        return self._send(method, path, content)

    def post_once(self, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """Make a call that must not be repeated. Only a clear refusal shows that it did nothing."""
        try:
            return self._send("POST", path, {"json": body})
        except ProlificError as error:
            if error.status and 400 <= error.status < 500 and error.status not in (408, _BUSY):
                raise
            raise InDoubtError(f"{error}. It may still have been done", error.status) from None

    def results(self, path: str, **params: Any) -> Iterator[Any]:
        """Every item of a list. Only the query of a link is followed, so the token stays here."""
        last = None
        while True:
            try:
                page = self.ask("GET", path, params=params)
            except ProlificError as error:
                if error.status == 404 and int(params.get("page", 1)) > 1:
                    return  # one past the last
                raise
            if not isinstance(page, dict) or "results" not in page:
                raise ProlificError("Prolific's answer could not be read")
            if not page["results"] or page["results"] == last:  # past the end, or not paged at all
                return
            yield from (last := page["results"])
            links = page.get("_links") or {}
            if following := (links.get("next") or {}).get("href"):
                params |= parse_qsl(urlsplit(following).query)
            elif "next" not in links and "page" in params:
                params["page"] = int(params["page"]) + 1  # the specification promises no links
            else:
                return

    def _send(self, method: str, path: str, content: Mapping[str, Any]) -> Any:
        base = self.address.rstrip("/").removesuffix("/api/v1")
        try:
            reply = requests.request(
                method,
                f"{base}/api/v1/{path}",
                auth=self._sign,
                timeout=self.timeout,
                allow_redirects=False,
                **content,
            )
            if reply.status_code >= 300:
                message = _explain(reply).replace(self.token, "[token]")
                raise ProlificError(message, reply.status_code)
            return reply.json() if reply.text.lstrip().startswith("{") else None
        except requests.Timeout:
            raise ProlificError(f"Prolific did not answer in {self.timeout:g} seconds") from None
        except requests.JSONDecodeError:
            raise ProlificError("Prolific's answer could not be read") from None
        except requests.RequestException:
            raise ProlificError("Prolific could not be reached, or broke off") from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Token {self.token}"
        return request


def _explain(reply: requests.Response) -> str:
    if reply.status_code == 401:
        return "Prolific does not accept the token in PROLIFIC_TOKEN"
    if reply.status_code == _BUSY:
        return "Prolific is getting too many requests"
    if reply.status_code >= 500:
        return f"Prolific has a fault of its own (error {reply.status_code})"
    try:
        body = reply.json()
    except requests.JSONDecodeError:
        body = None
    error = body.get("error", body) if isinstance(body, dict) else body
    detail = error.get("detail") or error.get("title") if isinstance(error, dict) else error
    return f"Prolific refused: {_words(detail) if detail else f'error {reply.status_code}'}"


def _words(detail: Any) -> str:
    """A detail is a text, a list, or a map by field."""
    if isinstance(detail, dict):
        return "; ".join(f"{name}: {_words(part)}" for name, part in detail.items())
    return " ".join(map(_words, detail)) if isinstance(detail, list) else str(detail)
