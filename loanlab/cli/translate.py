"""`loanlab translate`: a catalogue in which to translate or reword what participants read."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def translate(
    config: Annotated[str, typer.Argument(help="A session config's name.")],
    language: Annotated[str, typer.Argument(help="Such as fr or pt_BR; en to reword English.")],
) -> None:
    """Add the sentences that a study lacks to _locale/LANGUAGE.po, for you to fill in."""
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
    is_english = language.partition("_")[0] == "en"
    sentences = (sentences_of if is_english else untranslated)(design, project)
    path = project / PROJECT_FOLDER / f"{language}.po"
    extend_catalogue(path, sentences)
    if is_english:
        typer.echo(f"Fill in the sentences that you want to reword in {path}.")
    else:
        typer.echo(f"Sentences to translate in {path}: {len(sentences)}")
