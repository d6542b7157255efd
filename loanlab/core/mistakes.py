"""Say where a researcher's own code or template failed, in place of a traceback through oTree."""

import traceback
from pathlib import Path

UPGRADE = 'If an earlier loanlab made this project, follow "Upgrading" in its CHANGELOG.md'


def describe(error: BaseException, project: Path) -> str:
    """The cause, after its place. Paths start from `project`, which may be a copy of theirs."""
    place = _place_in_template(error) or _place_in_code(error, project) or _page(error)
    while error.__cause__:
        error = error.__cause__
    cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    if isinstance(error, ImportError) and (error.name or "").startswith("loanlab."):
        cause = f"{error.name} is internal and has changed. {UPGRADE}"
    return f"{place}: {cause}" if place else cause


def _place_in_template(error: BaseException) -> str | None:
    """oTree's template errors carry their place, themselves or in a token."""
    source = getattr(error, "token", error)
    name, line = getattr(source, "template_id", None), getattr(source, "line_number", None)
    return f"{name}, line {line}" if name else None


def _place_in_code(error: BaseException, project: Path) -> str | None:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    for name, line in reversed(places):
        if Path(name).is_relative_to(project):
            return f"{Path(name).relative_to(project).as_posix()}, line {line}"
    return None


def _page(error: BaseException) -> str | None:
    """Where no line of theirs ran, as with a misspelt name in `form_fields`."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if hasattr(page := type(frame.f_locals.get("self")), "form_fields"):
            return f"the page {page.__module__}.{page.__name__}"
    return None
