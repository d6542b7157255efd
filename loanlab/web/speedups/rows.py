"""Load a page's group, subsession and session only if its template uses them."""

from collections.abc import Callable
from typing import Any

from otree.views.abstract import Page

from loanlab.web.corrections.patching import replace

_get_form_object: Any = Page.get_object


def install() -> None:
    for name in ("group", "subsession", "session"):
        replace(Page, name, _loaded_on_use(name))
    replace(Page, "get_object", _form_object)


class OnUse:
    """Stands for a row in all that a template can do: read from it, print it or compare it."""

    __slots__ = ("_row",)  # so that setting a field fails, and is not lost

    def __init__(self, player: Any, name: str) -> None:
        self._row: Callable[[], Any] = lambda: getattr(player, name)

    def __getattr__(self, field: str) -> Any:
        return getattr(self._row(), field)

    def __repr__(self) -> str:
        return repr(self._row())

    def __eq__(self, other: object) -> bool:
        return bool(self._row() == other)

    def __hash__(self) -> int:
        return hash(self._row())


def _loaded_on_use(name: str) -> property:
    # Pages in oTree's older style, with `self`, may also write to these rows.
    return property(
        lambda page: OnUse(page.player, name) if page.is_noself else getattr(page.player, name)
    )


def _form_object(page: Any) -> Any:
    found = _get_form_object(page)
    return page.player.group if isinstance(found, OnUse) else found
