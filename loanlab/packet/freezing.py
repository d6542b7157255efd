"""Make a served page part of one file: without scripts, addresses or hidden values."""

import mimetypes
import re
from base64 import b64encode
from html import escape
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

Attributes = list[tuple[str, str | None]]

_LEFT_OUT = {"script", "title", "footer"}  # with all that is in them
_UNWRAPPED = {"html", "head", "body", "meta", "link"}
_CSS_URL = re.compile(r"""url\(["']?([^"')#][^"')]*)["']?\)""")


class Frozen(NamedTuple):
    body: str
    language: str
    styles: list[str]
    sprites: list[str]
    """SVG files whose symbols the body uses."""


def freeze(html: str, project: Path) -> Frozen:
    page = _Freezer(project)
    page.feed(html)
    page.close()
    return Frozen("".join(page.parts), page.language, page.styles, page.sprites)


class _Freezer(HTMLParser):
    def __init__(self, project: Path) -> None:
        super().__init__()
        self.folders = [project / "_static", *project.glob("*/static")]
        self.parts: list[str] = []
        self.styles: list[str] = []
        self.sprites: list[str] = []
        self.language = "en"
        self.left_out: str | None = None
        self.options: list[str] | None = None  # of the drop-down that is being read

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in (*_LEFT_OUT, "style"):
            self.left_out = self.left_out or tag
        elif tag == "html":
            self.language = given.get("lang", self.language)
        elif tag == "link" and given.get("rel") == "stylesheet":
            if file := self._file(given["href"]):
                self._add_style(file.read_text("utf-8"), given["href"])
        elif not (self.left_out or tag in _UNWRAPPED or given.get("type") == "hidden"):
            kept = self._attributes(tag, given).items()
            written = "".join(f' {name}="{escape(value)}"' for name, value in kept)
            self.parts.append(f"<{tag}{written}>")
            if tag == "select":
                self.options = []

    def handle_endtag(self, tag: str) -> None:
        if tag == self.left_out:
            self.left_out = None
        elif not (self.left_out or tag in _UNWRAPPED or tag in ("br", "img", "input")):
            self.parts.append(f"</{tag}>")
            if tag == "select":  # on paper, it would show only its first line
                listed = escape(" · ".join(self.options or ()))
                self.parts.append(f'<p class="note">{listed}</p>')
                self.options = None

    def handle_data(self, data: str) -> None:
        if self.left_out == "style":
            self._add_style(data, "/")
        elif not self.left_out:
            self.parts.append(escape(data, quote=False))
            if self.options is not None and data.strip():
                self.options.append(data.strip())

    def _attributes(self, tag: str, given: dict[str, str]) -> dict[str, str]:
        kept = {
            name: value
            for name, value in given.items()
            if not name.startswith("on") and name not in ("href", "action", "data-participant")
        }
        if tag == "details":
            kept["open"] = ""  # paper has no clicks
        if "src" in kept:
            kept["src"] = self._data_url(kept["src"])
        if tag == "use":
            address, _, symbol = given.get("href", "").partition("#")
            kept["href"] = f"#{symbol}"
            if file := self._file(address):
                self.sprites.append(file.read_text("utf-8"))
        return kept

    def _add_style(self, css: str, address: str) -> None:
        def inlined(found: re.Match[str]) -> str:
            return f"url({self._data_url(urljoin(address, found[1]))})"

        self.styles.append(_CSS_URL.sub(inlined, css))

    def _data_url(self, address: str) -> str:
        if not (file := self._file(address)):
            return address if address.startswith("data:") else "data:,"
        kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
        return f"data:{kind};base64,{b64encode(file.read_bytes()).decode()}"

    def _file(self, address: str) -> Path | None:
        if not address.startswith("/static/"):
            return None
        name = unquote(urlsplit(address).path).removeprefix("/static/")
        return next((at / name for at in self.folders if (at / name).is_file()), None)
