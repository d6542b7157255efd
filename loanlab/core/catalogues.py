"""Find and read the gettext catalogues of a language, and refuse one that would break a page."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale
from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from loanlab.core.design import Design
from loanlab.core.errors import ConfigError
from loanlab.core.study import Study

OURS = Path(__file__).parent.parent / "locale"
PROJECT_FOLDER = "_locale"
# What a context finds under a factor's key while the person has no level of it yet.
VARIES = "varies"

_LINE = re.compile(r'|#.*|(msg\S+\s+)?".*"')
_BLANK = re.compile(r"\{\{\s*([\w.]+)[^{}]*\}\}|\{(\w+)\}")  # a template's, or Python's


def locale_of(config: Mapping[str, Any]) -> Locale:
    """The language as the country writes it, like the amounts of money."""
    return Locale.parse(Study.from_config(config).local_money.locale)


def before_assignment(design: Design) -> dict[str, Any]:
    """The config as contexts see it for someone who has no level of any factor yet."""
    return {**design.config, **{factor.key: VARIES for factor in design.factors}}


def holds(context: str, config: Mapping[str, Any]) -> bool:
    """Whether a context such as `decider=human` or `decider=human, tone=warm` is true."""
    conditions = (condition.split("=") for condition in context.split(","))
    return all(
        str(config.get(key.strip())).casefold() == value.strip().casefold()
        for key, value in conditions
    )


@cache
def catalogues_of(locale: Locale, project: Path | None) -> tuple[Catalog, ...]:
    """The first has the last word: the project's before ours, and `de_AT` before `de`."""
    folders = [project / PROJECT_FOLDER, OURS] if project else []
    names = dict.fromkeys(
        [str(locale), str(Locale(locale.language, script=locale.script)), locale.language]
    )
    paths = [folder / f"{name}.po" for folder in folders for name in names]
    return tuple(read_catalogue(path) for path in paths if path.is_file())


def translations_in_use(locale: Locale, project: Path) -> dict[tuple[str, str | None], Any]:
    """What gettext would find, by sentence and context."""
    return {
        (forms(entry.id)[0], entry.context): entry.string
        for catalogue in reversed(catalogues_of(locale, project.resolve()))
        for entry in catalogue
        if entry.id and all(forms(entry.string)) and not entry.fuzzy
    }


class _EachOnce(Catalog):
    """Babel would drop a second entry for a sentence in silence, and keep an empty first one."""

    def __setitem__(self, text: Any, entry: Message) -> None:
        if text and (first := self.get(forms(text)[0], entry.context)):
            raise ValueError(f"lines {first.lineno} and {entry.lineno} have the same sentence")
        super().__setitem__(text, entry)


def read_catalogue(path: Path) -> Catalog:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
        catalogue = _EachOnce(path.stem, charset="utf-8")
        PoFileParser(catalogue, abort_invalid=True).parse(lines)
    except (PoFileError, ValueError) as error:
        raise ConfigError(f"{path.name} cannot be read as a UTF-8 catalogue: {error}") from None
    for number, line in enumerate(lines, start=1):
        if not _LINE.fullmatch(line.strip()):  # Babel would cut off a letter in the quote's place
            raise ConfigError(f'{path.name}, line {number}: a text must begin and end with "')
    for entry in catalogue:
        if entry.id and (problem := _problem(entry)):
            raise ConfigError(f"{path.name}, line {entry.lineno}: {problem}")
    return catalogue


def forms(text: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    """Babel keeps a sentence as a string, and one with plural forms as a sequence."""
    return (text,) if isinstance(text, str) else tuple(text or ())


def _problem(entry: Message) -> str | None:
    if entry.context and any(part.count("=") != 1 for part in entry.context.split(",")):
        return f"the context {entry.context!r} should read like decider=human"
    known = {name for text in forms(entry.id) for name in _blanks(text)}
    for text in forms(entry.string):
        if unknown := sorted(_blanks(text) - known):
            return f"the translation has {unknown[0]}, which the sentence does not"
        if re.search("[{}]", _BLANK.sub("", text)):
            return "the translation has a brace without its partner"
    return None


def _blanks(text: str) -> set[str]:
    """The names that a text prints, and their filters. Any translation may use `count`."""
    names = {
        f"{{{{ {printed} }}}}" if printed else f"{{{filled}}}"
        for printed, filled in _BLANK.findall(text)
    }
    return names | set(re.findall(r"\|(?!count\()\w+", text))
