"""A participant who asks of the server what a browser would: pages, their files and sockets."""

import html
import re
import time
from urllib.parse import urljoin

from tests.support.sockets import Socket
from tests.support.visitor import Visitor

FILES = re.compile(r'(?:src|href)="(/static/[^"#]+)')
SOCKET = re.compile(r'data-socket-url="([^"]+)"')


class Tab(Visitor):
    """Each file is fetched once, which flatters a server that sends no cache headers."""

    def __init__(self, link):
        self.cached = set()
        self.socket = None
        self.transferred = []  # bytes for each page, headers and files included
        self.waits = []  # seconds for each page
        super().__init__(link)

    def open(self, url):
        self.client.trust_env = False  # looking for a proxy takes longer than a page does
        return self._timed(super().open, url)

    def post(self, url, **fields):
        return self._timed(super().post, url, **fields)

    def close(self):
        if self.socket:
            self.socket.close()
        self.socket = None

    def _timed(self, load, url, **fields):
        start = time.perf_counter()
        load(url, **fields)
        self.waits.append(time.perf_counter() - start)
        return self

    def _arrive(self, response):
        self.close()
        super()._arrive(response)
        new_files = set(FILES.findall(self.html)) - self.cached
        self.cached |= new_files
        files = [self.client.get(urljoin(self.url, path), timeout=60) for path in new_files]
        assert all(file.ok for file in files)
        self.transferred.append(sum(map(_size, [*response.history, response, *files])))
        if named := SOCKET.search(self.html):
            self.socket = Socket(urljoin(self.url, "/")[:-1], html.unescape(named[1]), self.client)
        return self


def _size(response):
    headers = sum(len(name) + len(value) + 4 for name, value in response.headers.items())
    return headers + int(response.headers.get("content-length", len(response.content)))
