"""Load a page's group and subsession by their keys, with the queries that are compiled once."""

from typing import Any

from otree.views.abstract import Page

from loanlab.web.corrections.patching import replace

_get_form_object: Any = Page.get_object


def install() -> None:
    for name in ("group", "subsession"):
        replace(Page, name, _loaded_on_use(name))
    replace(Page, "get_object", _form_object)


class OnUse:
    """Stands for a row in a template, and loads it only if the template reads from it."""

    def __init__(self, player: Any, name: str) -> None:
        self._player, self._name = player, name

    def __getattr__(self, field: str) -> Any:
        return getattr(getattr(self._player, self._name), field)


def _loaded_on_use(name: str) -> property:
    # Pages in oTree's older style, with `self`, may also write to these rows.
    return property(
        lambda page: OnUse(page.player, name) if page.is_noself else getattr(page.player, name)
    )


def _form_object(page: Any) -> Any:
    found = _get_form_object(page)
    return page.player.group if isinstance(found, OnUse) else found
