"""Keep each form's class, in place of building one for every request."""

from typing import Any

from wtforms_sqlalchemy import orm

from loanlab.core.language import phrasebook
from loanlab.web.corrections.patching import replace

MOST_KEPT = 500

_build: Any = orm.model_form
_kept: dict[object, type] = {}


def install() -> None:
    replace(orm, "model_form", _form_class)


def _form_class(model: Any, field_args: dict[str, dict[str, Any]], **options: Any) -> type:
    """oTree has called the app's hooks by now, so the key is the very input of the class."""
    fields = ((name, _what_hooks_set(arguments)) for name, arguments in field_args.items())
    key = (model, phrasebook(), *fields)  # the class holds oTree's "Yes" and "No"
    if key not in _kept:
        if len(_kept) >= MOST_KEPT:
            _kept.clear()
        _kept[key] = _build(model, field_args=field_args, **options)
    return _kept[key]


def _what_hooks_set(arguments: dict[str, Any]) -> str:
    return repr((arguments.get("choices"), [vars(check) for check in arguments["validators"]]))
