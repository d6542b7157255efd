"""Sentences that participants must not meet: in another language, or naming another decider."""

import re
from collections.abc import Iterator
from pathlib import Path

from loanlab.core.catalogues import before_assignment, forms, holds
from loanlab.core.design import Design
from loanlab.core.extraction import SCALES_FILE, Sentence, sentences_of, untranslated
from loanlab.core.study import Study

_HUMAN = "decider=human"
_NAMES_THE_AI = re.compile(r"\bAI\b|artificial intelligence")
_CONSENT = ("consent/", "loan_game/summary.html")
_DEBRIEF = ("debrief/", "loan_game/explanation.html")


def wording_problems(design: Design, project: Path) -> Iterator[str]:
    name, language = design.config["name"], Study.from_config(design.config).language
    if missing := untranslated(design, project):
        advice = (
            f"Translate these sentences ({len(missing)}): `loanlab translate {name} {language}` "
            f"lists them in _locale/{language}.po."
        )
        if any(sentence.file == SCALES_FILE for sentence in missing):
            advice += f' Give a scale that is already in that language "language": "{language}".'
        yield _with_list(advice, missing)
    if naming := list(_naming_the_ai(design, project)):
        advice = (
            "Give each of these an entry in _locale/en.po, with the msgctxt in brackets: "
            "they name the AI to people who are told that a loan officer decides."
        )
        yield _with_list(advice, naming)


def _naming_the_ai(design: Design, project: Path) -> Iterator[Sentence]:
    """A sentence that is edited in its template no longer matches our entry for it."""
    if not any(holds(_HUMAN, config) for config in design.cell_configs):
        return
    at_consent = f"decider={before_assignment(design)['decider']}"
    sentences = sentences_of(design, project)
    reworded = {(sentence.text, sentence.context) for sentence in sentences}
    for sentence in sentences:
        context = at_consent if sentence.file.startswith(_CONSENT) else _HUMAN
        is_shown = not (sentence.context or sentence.file.startswith(_DEBRIEF))
        names_the_ai = _NAMES_THE_AI.search(forms(sentence.text)[0])
        if is_shown and names_the_ai and (sentence.text, context) not in reworded:
            yield sentence._replace(context=context)


def _with_list(advice: str, sentences: list[Sentence]) -> str:
    return "\n       ".join([advice, *map(str, sentences)])
