"""The words that a participant reads, in their language: gettext, with one phrasebook in use.

A catalogue is `LANGUAGE.po`, ours or in the project's `_locale/`, which comes first. `en.po`
rewords English. An entry whose context is `KEY=VALUE` holds only for people whose config has that
value, so a factor changes whole sentences, as a language that declines its nouns needs.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations, c2py, translation
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

from babel import Locale
from babel.messages.mofile import write_mo
from babel.messages.plurals import get_plural
from babel.numbers import format_decimal, format_percent

from loanlab.core.catalogues import catalogues_of, holds, locale_of

# The messages of the libraries that make our forms, by package and gettext domain.
LIBRARY_DOMAINS = {"otree": "django", "wtforms": "wtforms"}


class Phrasebook:
    """One language, with the contexts that hold for a person. Get one from `phrasebook_for`."""

    def __init__(self, locale: Locale, contexts: tuple[str, ...], project: Path | None) -> None:
        self.locale, self.contexts = locale, contexts
        self.plural_form = c2py(get_plural(locale).plural_expr)
        self._translations = NullTranslations()
        for catalogue in catalogues_of(locale, project):
            compiled = BytesIO()
            write_mo(compiled, catalogue)
            self._translations.add_fallback(GNUTranslations(BytesIO(compiled.getvalue())))
        for package, domain in LIBRARY_DOMAINS.items():
            folder = Path(getattr(find_spec(package), "origin", "")).parent / "locale"
            self._translations.add_fallback(
                translation(domain, folder, [str(locale)], fallback=True)
            )
        self.gettext = lru_cache(maxsize=4096)(self._look_up)

    def _look_up(self, text: str) -> str:
        if not text:  # gettext keeps the catalogue's header there
            return text
        for context in self.contexts:
            if (found := self._translations.pgettext(context, text)) != text:
                return found
        return self._translations.gettext(text)

    def ngettext(self, one: str, many: str, count: int) -> str:
        for context in self.contexts:
            if (found := self._translations.npgettext(context, one, many, count)) not in (
                one,
                many,
            ):
                return found
        return self._translations.ngettext(one, many, count)


_phrasebook = cache(Phrasebook)
_in_use: ContextVar[Phrasebook | None] = ContextVar("phrasebook", default=None)


def phrasebook_for(config: Mapping[str, Any], project: Path = Path()) -> Phrasebook:
    """The same object for all configs that read alike, so it can be the key of a cache."""
    locale, project = locale_of(config), project.resolve()
    known = {entry.context for each in catalogues_of(locale, project) for entry in each}
    holding = sorted(context for context in known if context and holds(context, config))
    most_specific_first = sorted(holding, key=lambda context: -context.count("="))
    return _phrasebook(locale, tuple(most_specific_first), project)


@cache
def _as_written() -> Phrasebook:
    return Phrasebook(Locale("en"), (), project=None)


def phrasebook() -> Phrasebook:
    """The one in use. Outside a participant's request, words are as the source has them."""
    return _in_use.get() or _as_written()


@contextmanager
def speaking(book: Phrasebook) -> Iterator[None]:
    token = _in_use.set(book)
    try:
        yield
    finally:
        _in_use.reset(token)


def _(text: str, **values: object) -> str:
    """Translate a sentence, and fill in its `{names}`."""
    found = phrasebook().gettext(text)
    return found.format(**values) if values else found


def ngettext(one: str, many: str, count: int, **values: object) -> str:
    """Like `_`, in the form that suits `{count}`."""
    return phrasebook().ngettext(one, many, count).format(count=count, **values)


def N_(text: str) -> str:
    """Mark a constant for the catalogue. It is translated where it is shown."""
    return text


def format_count(count: int) -> str:
    return format_decimal(count, locale=phrasebook().locale)


def format_share(percent: int) -> str:
    return _format_share(percent, phrasebook().locale)


@lru_cache(maxsize=1024)  # a round's charts have twenty
def _format_share(percent: int, locale: Locale) -> str:
    return format_percent(percent / 100, locale=locale)
