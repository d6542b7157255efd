"""Answer each participant in their session's language. oTree has one for the whole server.

A template is translated as it is compiled, once for each phrasebook, so a request pays nothing.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from types import SimpleNamespace
from typing import Any

from otree import constants, i18n
from otree.models import Participant, Session
from otree.templating import compiler, context, filters, ibis_loader, nodes
from otree.views.abstract import Page, WaitPage
from wtforms.meta import DefaultMeta

from loanlab import experiments
from loanlab.core.catalogues import VARIES
from loanlab.core.language import N_, Phrasebook, _, phrasebook, phrasebook_for, speaking
from loanlab.core.sentences import reworded
from loanlab.web import cells
from loanlab.web.corrections.patching import replace

_compile: Any = compiler.compile
last_spoken: dict[str, Phrasebook] = {}
"""By participant's code, for error pages, which cannot count on the database."""


def install() -> None:
    for step in ("inner_dispatch", "get_context_data", "render_page"):  # each may follow a draw
        for page in (Page, WaitPage):
            replace(page, step, _in_their_language(getattr(page, step)))
    replace(compiler, "compile", _compile_translated)
    replace(ibis_loader, "cache", _TemplatesByPhrasebook())
    replace(DefaultMeta, "get_translations", lambda meta, form: phrasebook())
    replace(i18n, "gettext_lib", SimpleNamespace(dgettext=lambda domain, text: _(text)))
    replace(nodes, "gettext", _)
    replace(constants, "field_required_msg", N_("This field is required."))
    filters.filtermap.update(translated=_translated, count=_count)
    in_every_template: dict[str, Any] = context.builtins
    in_every_template["language_code"] = lambda: phrasebook().locale.language


def phrasebook_of(participant: Participant) -> Phrasebook:
    code = participant._session_code
    cell = cells.cell_of(participant) if _has_design(code) else {}
    return _phrasebook_of(code, *cell.items())


@lru_cache(maxsize=256)
def _has_design(session_code: str) -> bool:
    return bool(experiments.experiments_in(Session.objects_get(code=session_code).config))


@lru_cache(maxsize=4096)
def _phrasebook_of(session_code: str, *cell: tuple[str, Any]) -> Phrasebook:
    factors = cells.session_design(session_code).factors if _has_design(session_code) else ()
    levels = {factor.key: VARIES for factor in factors} | dict(cell)
    return phrasebook_for({**Session.objects_get(code=session_code).config, **levels})


def _in_their_language(step: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(step)
    def translated_step(page: Any, *arguments: Any, **options: Any) -> Any:
        last_spoken[page.participant.code] = book = phrasebook_of(page.participant)
        with speaking(book):
            return step(page, *arguments, **options)

    return translated_step


def _compile_translated(source: str, template_id: str, is_page_template: bool) -> Any:
    if not template_id.startswith("UNIDENTIFIED"):  # which oTree compiles at each use
        source = reworded(source, _)
    return _compile(source, template_id, is_page_template)


class _TemplatesByPhrasebook:
    def __init__(self) -> None:
        self._compiled: dict[tuple[Phrasebook, str], Any] = {}

    def __contains__(self, name: str) -> bool:
        return (phrasebook(), name) in self._compiled

    def __getitem__(self, name: str) -> Any:
        return self._compiled[phrasebook(), name]

    def __setitem__(self, name: str, template: Any) -> None:
        self._compiled[phrasebook(), name] = template


def _translated(text: object) -> object:
    """`{{ label|translated }}`, for words that are data. Finished HTML is left as it is."""
    return _(text) if isinstance(text, str) and not hasattr(text, "__html__") else text


def _count(count: int, *forms: str) -> str:
    """`{{ n|count("round", "rounds") }}`. A translation lists the forms of its own language."""
    return f"{count} {forms[min(phrasebook().plural_form(count), len(forms) - 1)]}"
