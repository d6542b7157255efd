"""Put a session's study on Prolific, in a workspace that pays in the session's currency."""

from collections.abc import Sequence
from typing import NamedTuple

from loanlab.core.config import Config
from loanlab.core.study import Ending, Study
from loanlab.recruiting.draft import Earlier, study_definition
from loanlab.recruiting.prolific_api import Prolific, ProlificError
from loanlab.recruiting.prolific_api.replies import Listing


class Project(NamedTuple):
    id: str
    title: str
    workspace: str
    currency: str


def projects(prolific: Prolific) -> list[Project]:
    found = []
    for workspace in prolific.workspaces():
        try:
            currency = prolific.balance(workspace.id).currency_code
        except ProlificError as error:
            if error.status in (403, 404):  # a member need not be allowed to see its money
                continue
            raise
        found += [
            Project(project.id, f"{workspace.title}: {project.title}", workspace.id, currency)
            for project in prolific.projects(workspace.id)
        ]
    return found


def chosen_project(prolific: Prolific, project_id: str, study: Study) -> Project:
    project = next((found for found in projects(prolific) if found.id == project_id), None)
    if project is None:
        raise ProlificError("Choose one of your projects")
    if project.currency != study.currency:
        raise ProlificError(
            f"{project.title} pays in {project.currency}, but this session promises "
            f"{study.currency}. Choose another project, or make a session with that currency"
        )
    return project


def create_draft(
    prolific: Prolific,
    project: Project,
    config: Config,
    session_code: str,
    link: str,
    places: int,
    earlier: Sequence[Earlier],
) -> Listing:
    country = prolific.country_choice(Study.from_config(config).country)
    definition = study_definition(config, link, places, earlier, country)
    return prolific.draft(definition, project.id, session_code)


def require_promised_pay(listing: Listing, study: Study) -> None:
    """A draft can be edited on Prolific, but the consent page names the session's base pay."""
    promised = study.base_pay_cents(Ending.FINISHED)
    if round(listing.reward) != promised:
        raise ProlificError(
            f"The draft pays {study.money.format(listing.reward)}, but the consent page promises "
            f"{study.money.format(promised)}. Change the reward on Prolific"
        )
