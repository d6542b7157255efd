"""Record which wording each person saw, so that an edit in mid-study does not go unnoticed.

The hash is of the study's sources and not of its pages, so all cells share it.
"""

import ast
import inspect
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from otree.common import get_models_module
from otree.models import Participant, Session

from loanlab.core.catalogues import locale_of, translations_in_use
from loanlab.core.extraction import library_sentences

UNRECORDED = "unrecorded"  # what someone saw before loanlab kept a record


def record_wording(participant: Participant) -> None:
    """Someone who has seen several gets them all, joined by `+`."""
    current = _wording_of(participant._session_code)
    earlier = UNRECORDED if participant._index_in_pages > 1 else ""
    seen = participant._vars.get("wording", earlier)
    if current not in seen:
        participant.vars["wording"] = f"{seen}+{current}".lstrip("+")


@lru_cache(maxsize=256)
def _wording_of(session_code: str) -> str:
    config = Session.objects_get(code=session_code).config
    parts = [_shared_text(), *map(_text_of, config["app_sequence"])]
    parts.append(str(config.get("scales") or "{}"))
    parts += sorted(map(str, translations_in_use(locale_of(config), Path.cwd()).values()))
    words = " ".join(parts).split()  # new indents or line ends are no new wording
    return sha256(" ".join(words).encode()).hexdigest()[:12]


@lru_cache
def _shared_text() -> str:
    return " ".join([_templates_in("_templates"), *library_sentences()])


@lru_cache
def _text_of(app: str) -> str:
    module = get_models_module(app)
    return " ".join([_templates_in(app), *_questions_of(module), *_strings_in(module)])


def _templates_in(folder: str) -> str:
    paths = sorted(Path(folder).rglob("*.html"), key=Path.as_posix)
    return " ".join(path.read_text("utf-8") for path in paths if not _is_for_admin(path))


def _is_for_admin(path: Path) -> bool:
    return not {"otree", "admin", "admin_report.html"}.isdisjoint(path.parts)


def _questions_of(app: ModuleType) -> Iterator[str]:
    for column in app.Player.__table__.columns:
        asked = getattr(column, "form_props", {})
        if asked.get("label") or asked.get("choices"):
            yield repr([asked.get(part) for part in ("label", "help_text", "choices")])


def _strings_in(module: ModuleType) -> Iterator[str]:
    """Its string literals, without the docstrings."""
    nodes = list(ast.walk(ast.parse(inspect.getsource(module))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and node not in docstrings
        ):
            yield node.value
