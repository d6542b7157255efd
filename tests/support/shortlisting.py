"""Synthetic ratings, tables of tasks, and a server without the shortlisting app."""

import numpy as np
import pandas as pd

from loanlab.analysis.shortlisting.tidy import OUTCOMES, normalize
from loanlab.project import copy_project
from loanlab.shortlisting.tasks import GENDERS, TASKS
from tests.support.server import Server

HEADER = "parity_difference,male_applicants,female_applicants,male_shortlisted,female_shortlisted"


def task_file(path, *rows, header=HEADER):
    path.write_text("\n".join([header, *rows]) + "\n")
    return path


def planted(people, seed, near=0.0, far=None, women=0.0, trust_on_fairness=0.0):
    """Ratings with these slopes below and above 0.5, round which people's own slopes scatter.

    They are not rounded to the five answers, so the planted values are exactly the truth.
    """
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(TASKS * people)
    person = np.arange(people).repeat(len(TASKS))
    gap, far = table["parity_difference"], near if far is None else far

    def of_person(sd):
        return rng.normal(0, sd, people)[person]

    table["code"] = [f"synthetic{number:05}" for number in person]
    table["favored"] = np.array(GENDERS)[person % 2]
    trend = near * gap.clip(upper=0.5) + far * (gap - 0.5).clip(lower=0)
    trend += (of_person(0.7) + women * (person % 2)) * gap
    table["fairness"] = 4 + of_person(0.5) + trend + rng.normal(0, 0.6, len(table))
    table["trust"] = 1 + of_person(0.5) + trust_on_fairness * table["fairness"]
    table["trust"] += rng.normal(0, 0.4, len(table))
    for outcome in OUTCOMES:
        table[f"{outcome}_normalized"] = normalize(table[outcome], table["code"])
    return table


class EditedServer(Server):
    """Serves a copy of the project, with `SETTINGS` added to its settings.py."""

    SETTINGS = ""

    def __init__(self, folder, **environment):
        super().__init__(folder, **environment)
        copy_project(folder)
        with (folder / "settings.py").open("a") as settings:
            settings.write(self.SETTINGS)


class WithoutShortlisting(EditedServer):
    SETTINGS = 'SESSION_CONFIGS = [c for c in SESSION_CONFIGS if c["name"] != "shortlisting"]\n'
