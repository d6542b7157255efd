"""Sentences that participants must not meet: in another language, or naming another decider."""

import re
from collections.abc import Iterator
from pathlib import Path

from loanlab.core.catalogues import forms, holds
from loanlab.core.design import Design
from loanlab.core.extraction import SCALES_FILE, Sentence, not_reworded, untranslated
from loanlab.core.study import Study

_HUMAN = "decider=human"
_NAMES_THE_AI = re.compile(r"\bAI\b|artificial intelligence")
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
    if naming := _naming_the_ai(design, project):
        advice = (
            f'Give these sentences an entry with msgctxt "{_HUMAN}" in _locale/en.po: '
            "they name the AI to people who are told that a loan officer decides."
        )
        yield _with_list(advice, naming)


def _naming_the_ai(design: Design, project: Path) -> list[Sentence]:
    """A sentence that is edited in its template no longer matches our entry for it."""
    if not any(holds(_HUMAN, config) for config in design.cell_configs):
        return []
    return [
        sentence
        for sentence in not_reworded(design, project, _HUMAN)
        if _NAMES_THE_AI.search(forms(sentence.text)[0]) and not sentence.file.startswith(_DEBRIEF)
    ]


def _with_list(advice: str, sentences: list[Sentence]) -> str:
    return "\n       ".join([advice, *map(str, sentences)])
