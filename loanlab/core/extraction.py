"""List every sentence that a study's participants can read, and those that lack a translation."""

import ast
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from babel import Locale
from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from loanlab.core.catalogues import (
    before_assignment,
    forms,
    holds,
    locale_of,
    read_catalogue,
    translations_in_use,
)
from loanlab.core.declarations import Declarations
from loanlab.core.design import Design
from loanlab.core.questionnaire import Item, agreement_labels
from loanlab.core.sentences import sentences_in

LIBRARY = Path(__file__).parent.parent
SHARED_PAGES = ("loanlab/[A-Z]*.html", "otree/OutOfRangeNotification.html")
SCALES_FILE = "settings.py"
HEADER = "# Fill in each msgstr. Keep its tags, and the names inside its braces, as they are."
_NAMED_TEMPLATE = re.compile(r"""\{\{\s*(?:include|extends)\s+["']([^"']+)["']""")


class Sentence(NamedTuple):
    text: str | tuple[str, str]
    """A pair is a singular and a plural."""
    file: str
    line: int = 0
    context: str | None = None
    language: str = "en"

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}{f' ({self.context})' if self.context else ''}: {forms(self.text)[0]}"


def sentences_of(design: Design, project: Path) -> list[Sentence]:
    """Each once. One that English rewords for some cell is listed again, with that context."""
    apps = [project / app for app in design.config["app_sequence"]]
    library = [LIBRARY / part for part in ("core", "web", "recruiting", design.experiment.name)]
    found = [
        *_in_templates(apps, project),
        *(sentence for app in apps for sentence in _in_code(app, project, with_fields=True)),
        *(sentence for part in library for sentence in _in_code(part, LIBRARY.parent)),
        *_in_questionnaire(design),
        *_in_own_scales(design),
    ]
    sentences: dict[object, Sentence] = {}
    for sentence in found:
        sentences.setdefault(forms(sentence.text)[0], sentence)
    variants = [
        sentences[text]._replace(context=context)
        for text, context in _english_variants(design, project)
        if text in sentences
    ]
    return [*sentences.values(), *variants]


def library_sentences() -> list[str]:
    """The sentences in the library's own code, for any experiment."""
    parts = ("core", "web", "loan", "shortlisting")
    return sorted(
        {str(found.text) for part in parts for found in _in_code(LIBRARY / part, LIBRARY)}
    )


def untranslated(design: Design, project: Path) -> list[Sentence]:
    """What the design's participants would read in a language that is not theirs."""
    locale = locale_of(design.config)
    done = translations_in_use(locale, project)
    sentences = _in_own_scales(design) if locale.language == "en" else sentences_of(design, project)
    return [
        sentence
        for sentence in sentences
        if sentence.language != locale.language
        and (forms(sentence.text)[0], sentence.context) not in done
    ]


def extend_catalogue(path: Path, sentences: Iterable[Sentence]) -> None:
    """Add entries, with any translation that is in use. What the file already holds stays."""
    in_use = translations_in_use(Locale.parse(path.stem), path.parents[1])
    catalogue = (
        read_catalogue(path)
        if path.exists()
        else Catalog(path.stem, header_comment=HEADER, project="loanlab", fuzzy=False)
    )
    for text, file, line, context, _language in sentences:
        if not catalogue.get(*(key := (forms(text)[0], context))):
            catalogue.add(text, in_use.get(key), locations=[(file, line)], context=context)
    written = BytesIO()
    write_po(written, catalogue, width=100)
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".tmp")  # so that a full disk loses no translation
    draft.write_bytes(written.getvalue())
    draft.replace(path)


def _english_variants(design: Design, project: Path) -> Iterator[tuple[str, str]]:
    configs = [*design.cell_configs, before_assignment(design)]
    for text, context in translations_in_use(Locale("en"), project):
        if context and any(holds(context, config) for config in configs):
            yield text, context


def _in_templates(apps: list[Path], project: Path) -> Iterator[Sentence]:
    shared = project / "_templates"
    paths = [path for app in apps for path in sorted(app.rglob("*.html"))]
    paths += [path for pattern in SHARED_PAGES for path in sorted(shared.glob(pattern))]
    for path in paths:  # which grows by the templates that these include
        if path.name == "admin_report.html":
            continue
        source = path.read_text("utf-8")
        for line, text in sentences_in(source):
            yield Sentence(text, path.relative_to(project).as_posix(), line)
        named = (
            root / name for name in _NAMED_TEMPLATE.findall(source) for root in (project, shared)
        )
        paths += [other for other in dict.fromkeys(named) if other.is_file() and other not in paths]


def _in_code(folder: Path, root: Path, with_fields: bool = False) -> Iterator[Sentence]:
    """What is marked with `_`, `N_` or `ngettext` and, in an app, its fields' own words."""
    for path in sorted(folder.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call):
                for text in (*_marked(node), *(_field_words(node) if with_fields else ())):
                    yield Sentence(text, path.relative_to(root).as_posix(), node.lineno)


def _marked(call: ast.Call) -> Iterator[str | tuple[str, str]]:
    match call.func, call.args:
        case ast.Name("_" | "N_"), [ast.Constant(str(text)), *_]:
            yield text
        case ast.Name("ngettext"), [ast.Constant(str(one)), ast.Constant(str(many)), *_]:
            yield one, many


def _field_words(call: ast.Call) -> Iterator[str]:
    for keyword in call.keywords:
        match keyword.arg, keyword.value:
            case "label", label:
                labels = [label]
            case "choices", ast.List(choices) | ast.Tuple(choices):
                labels = [getattr(choice, "elts", [choice])[-1] for choice in choices]
            case _:
                continue
        for label in labels:
            if isinstance(label, ast.Constant) and isinstance(label.value, str):
                yield from _words(label.value)


def _in_questionnaire(design: Design) -> Iterator[Sentence]:
    for asked in design.experiment.questions(design.config):
        labels = asked.labels if isinstance(asked, Item) else asked.options.values()
        yield from (Sentence(text, "questionnaire") for text in _words(asked.text, *labels))


def _in_own_scales(design: Design) -> Iterator[Sentence]:
    for scale in Declarations.from_config(design.config).scales.values():
        language = Locale.parse(scale.language).language
        for text in _words(*scale.items, *scale.labels):
            yield Sentence(text, SCALES_FILE, language=language)
        if not scale.labels:
            for text in _words(*agreement_labels(scale.points)):
                yield Sentence(text, "questionnaire")


def _words(*texts: str) -> list[str]:
    """A bare number needs no translation."""
    return [text for text in texts if any(map(str.isalpha, text))]
