"""Print every value as text. oTree's templates escape nothing unless told to.

Finished HTML must say so: `{{ value|safe }}` in the template, or `Markup(value)` in Python.
"""

import html
from collections.abc import Iterable
from numbers import Number
from typing import Any

from markupsafe import Markup
from otree import export
from otree.common2 import json_dumps
from otree.models import Participant
from otree.templating import filters
from otree.templating.nodes import BlockNode, PrintNode
from otree.views import abstract

from loanlab.web.corrections.patching import replace

# The templates of oTree that print its own HTML or script without marking it.
UNMARKED = (
    "UNIDENTIFIED",  # {{ formfield }}, whose label may be HTML
    "otree/Page.html",
    "otree/Py",
    "otree/RoomWithoutSession.html",
    "otree/WaitPage",
    "otree/includes/TimeLimit",
    "otree/includes/debug_info.html",
    "otree/includes/messages.html",
)

_parse_print: Any = PrintNode.process_token
_render_block: Any = BlockNode.render_block
_monitor_rows: Any = export.get_rows_for_monitor


def install() -> None:
    replace(PrintNode, "process_token", _parse_print_escaping)
    replace(BlockNode, "render_block", lambda *parts: Markup(_render_block(*parts)))  # super()
    replace(export, "get_rows_for_monitor", _monitor_rows_escaped)
    replace(abstract, "json_dumps", _json_for_script)
    filters.filtermap.update(safe=_as_html, escape=_escaped, json=_json_for_script)


def _parse_print_escaping(self: PrintNode, token: Any) -> None:
    _parse_print(self, token)
    if token.template_id.startswith(UNMARKED):
        return
    printed = [self.true_branch_expr, self.false_branch_expr] if self.is_ternary else self.exprs
    for expression in printed:
        expression.filters.append(("escape", _escaped, []))


def _escaped(value: object) -> object:
    """Numbers are left for oTree to format, and empty values for `{{ this or that }}` to skip."""
    if hasattr(value, "__html__") or isinstance(value, Number) or not value:
        return value
    return Markup(html.escape(str(value)))


def _as_html(value: object) -> object:
    return value if isinstance(value, Number) or not value else Markup(value)


def _monitor_rows_escaped(participants: Iterable[Participant]) -> list[dict[str, Any]]:
    rows = _monitor_rows(participants)
    return [row | {"label": row["label"] and html.escape(row["label"])} for row in rows]


def _json_for_script(obj: object) -> Markup:
    return Markup(str(json_dumps(obj)).replace("<", "\\u003c"))
