"""`loanlab translate`: a catalogue in which to translate or reword what participants read."""

from pathlib import Path
from typing import Annotated

import typer


def translate(
    config: Annotated[str, typer.Argument(help="A session config's name.")],
    language: Annotated[str, typer.Argument(help="Such as fr or pt_BR; en to reword English.")],
) -> None:
    """List a study's sentences in _locale/LANGUAGE.po, to translate or reword them."""
    from loanlab.core.catalogues import PROJECT_FOLDER
    from loanlab.core.errors import LoanlabError
    from loanlab.core.extraction import extend_catalogue, sentences_of, untranslated
    from loanlab.core.study import Study
    from loanlab.experiments import design_of
    from loanlab.project import find_project, session_config

    project, design = find_project(), design_of(session_config(config, {"language": language}))
    if not Path.cwd().is_relative_to(project):
        raise LoanlabError("run this in your own project, which `loanlab new DIR` makes")
    language = Study.from_config(design.config).language
    path = project / PROJECT_FOLDER / f"{language}.po"
    sentences, missing = sentences_of(design, project), untranslated(design, project)
    extend_catalogue(path, sentences)
    typer.echo(f"{path} has the study's {len(sentences)} sentences. To translate: {len(missing)}")
