"""Player fields made from the declared columns, and the check on what people type."""

import re
from typing import Any

from otree.api import models
from otree.forms.forms import FormDataTypes, coerce_functions
from pydantic import TypeAdapter, ValidationError

from loanlab.core.columns import Column, Columns
from loanlab.core.language import _, format_count

_FIELD_TYPES = {
    bool: models.BooleanField,
    int: models.IntegerField,
    float: models.FloatField,
    str: models.StringField,
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")

_read_boolean = TypeAdapter(bool).validate_python

# oTree would read any unknown answer, even "no", as True, and so as consent.
coerce_functions[FormDataTypes.bool] = _read_boolean


def field(column: Column, **options: Any) -> Any:
    if column.values:
        options.setdefault("choices", list(column.values.items()))
    options.setdefault("label", column.meaning)
    return _FIELD_TYPES[column.type](doc=column.meaning, **options)


def text_field(column: Column, **options: Any) -> Any:
    """Free text. Check it with `text_problem` in the app's `<name>_error_message`."""
    return models.LongStringField(doc=column.meaning, **options)


def add_fields(player_class: type, columns: Columns) -> None:
    """Declare a field for each of these columns that the class does not have yet."""
    for name, column in columns.items():
        if name not in vars(player_class):
            setattr(player_class, name, field(column))


def yes_or_no(answer: object) -> bool | None:
    """What a form would store for this answer. None if it would refuse it."""
    try:
        return _read_boolean(answer)
    except ValidationError:
        return None


def text_problem(text: str, limit: int) -> str | None:
    # Browsers count a line break as one character but send it as two.
    length = len(text) - text.count("\r\n")
    if length > limit:
        return _(
            "Please use at most {limit} characters. This has {length}.",
            limit=format_count(limit),
            length=format_count(length),
        )
    if _CONTROL_CHARACTER.search(text):
        return _("This has an invisible character that we cannot store. Please type it again.")
    if not text.strip():
        return _("Please write something here.")
    return None
