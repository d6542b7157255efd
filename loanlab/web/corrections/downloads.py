"""Give each download the right rows, all of one moment, and keep its formulas as text."""

import asyncio
import csv
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any, TextIO

from otree import common2, export
from otree.channels.consumers import WSExportData
from otree.database import db
from otree.models_concrete import PageTimeBatch
from otree.views.admin import SessionDataAjax
from otree.views.export import ExportWideLogin
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.websockets import WebSocket

from loanlab.core.spreadsheet import guard
from loanlab.web.corrections.patching import replace
from loanlab.web.corrections.transactions import reading

_sanitize: Any = export.sanitize_for_csv


def install() -> None:
    replace(export, "sanitize_for_csv", csv_cell)
    replace(export, "csv", SimpleNamespace(writer=GuardedWriter))
    replace(common2, "write_row_to_page_buffer", _store_page_time)
    replace(ExportWideLogin, "url_pattern", "/ExportWide/{code}")  # oTree's link drops the code
    replace(ExportWideLogin, "write_to_buf", _write_session)
    replace(SessionDataAjax, "get", _data_tab)
    replace(WSExportData, "on_receive", _export_over_socket)


def csv_cell(value: Any) -> Any:
    """oTree would turn the line breaks in an answer into spaces."""
    return value if isinstance(value, str) else _sanitize(value)


class GuardedWriter:
    def __init__(self, file: TextIO) -> None:
        self.writer = csv.writer(file)

    def writerows(self, rows: Iterable[Iterable[Any]]) -> None:
        for row in rows:
            self.writer.writerow(
                [guard(cell) if cell and isinstance(cell, str) else cell for cell in row]
            )


def _store_page_time(row: common2.TimeSpentRow) -> None:
    """With the answers. oTree keeps up to 50 of these in memory, and loses them when it stops."""
    db.add(PageTimeBatch(text=",".join(map(str, vars(row).values())) + "\n"))


def _write_session(self: ExportWideLogin, file: TextIO, *_: object) -> None:
    export.export_wide(file, session_code=self.request.path_params["code"])


def _data_tab(self: SessionDataAjax, request: Request, code: str) -> Response:
    """oTree would open a database session of its own, outside the request's snapshot."""
    return JSONResponse(list(export.get_rows_for_data_tab(self.session)))


async def _export_over_socket(self: WSExportData, websocket: WebSocket, data: Any) -> None:
    """The admin's export page. oTree's coroutine awaits only its reply, so a thread can run it."""
    replies = []

    async def hold(reply: dict[str, Any]) -> None:
        replies.append(reply)

    try:
        async with reading():
            stand_in: Any = SimpleNamespace(send_json=hold)
            await run_in_threadpool(asyncio.run, WSExportData.post_receive_json(stand_in, data))
    finally:
        for reply in replies:
            await self.send_json(reply)
