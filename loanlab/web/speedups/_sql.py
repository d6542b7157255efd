"""What `queries` and `writes` share."""

from functools import cache
from typing import Any

from sqlalchemy import Column, inspect
from sqlalchemy.util import LRUCache

_compiled = LRUCache(1000)


@cache
def fields_of(model: Any) -> dict[str, Column]:
    return dict(inspect(model).columns)


def execute(session: Any, statement: Any, values: dict[str, Any]) -> Any:
    """A statement that is the same object as before is not compiled again."""
    connection = session.connection().execution_options(compiled_cache=_compiled)
    return connection.execute(statement, values)
