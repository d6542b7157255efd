"""One person's data, as a file to send them when they ask for it."""

import io
from collections.abc import Iterator
from typing import Any

from otree import export
from otree.database import db
from otree.models import Participant
from starlette.requests import Request
from starlette.responses import Response

from loanlab.web import places
from loanlab.web.admin.page import AdminPage
from loanlab.web.corrections.downloads import GuardedWriter
from loanlab.web.corrections.wide_export import Chosen, rows_of


class ExportPerson(AdminPage):
    url_pattern = "/ExportPerson/{code}"  # like every /Export, it reads a snapshot as people play

    def get(self, request: Request, code: str) -> Response:
        """A line for each filled cell of their rows in the wide export, from every session."""
        own = places.places_of_same_person(db.get_or_404(Participant, code=code))
        lines = (line for place in own for line in _lines(place))
        file = io.StringIO()
        GuardedWriter(file).writerows([("session", "column", "value"), *lines])
        headers = {"content-disposition": f'attachment; filename="{code}.csv"'}
        return Response(export.BOM + file.getvalue(), media_type="text/csv", headers=headers)


def _lines(place: Participant) -> Iterator[tuple[str, str, Any]]:
    header, row = rows_of(Chosen([place.session], Participant.id == place.id))
    for column, cell in zip(header, row, strict=True):
        # A session's columns are not about them, and hold the seed and the completion codes.
        if cell not in ("", None) and not column.startswith("session."):
            yield place._session_code, column, cell
