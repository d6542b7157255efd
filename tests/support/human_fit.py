"""The fit of the human-like player to Table A2, and its errors on Tables A3 to A5."""

from dataclasses import fields

import numpy as np
from scipy.optimize import least_squares

from loanlab.analysis import published
from loanlab.loan.game import Game
from loanlab.loan.procedure import Procedure, standing_of
from loanlab.loan.rules import Rules, Scheme
from loanlab.planning.human import Human
from loanlab.project import session_config


def published_cells():
    """Each published mean and SD, with the game that those people played."""
    cells = published.descriptives()
    configs = {study: session_config(study) for study in cells.study.unique()}
    cells["game"] = [
        Game(
            Rules.from_config(configs[cell.study]),
            standing_of(cell.treatment, cell.applicant_group),
            Scheme(Procedure.from_config(configs[cell.study]).improvement),
        )
        for cell in cells.itertuples()
    ]
    return cells


def predict(human, cells):
    """The model's exact mean and SD for each cell; shape (2, cells)."""
    outcomes = {game: human.outcomes(game) for game in set(cells.game)}
    return np.array([outcomes[cell.game][cell.outcome] for cell in cells.itertuples()]).T


def fit():
    """Least squares on Table A2's means and SDs, each weighted by its standard error."""
    cells = published_cells().query("study == 'study1'")
    standard_error = cells["sd"] / np.sqrt(cells["n"])

    def misses(values):
        mean, sd = predict(Human(*values), cells)
        return np.r_[
            (mean - cells["mean"]) / standard_error, 2**0.5 * (sd - cells["sd"]) / standard_error
        ]

    highest = np.array([30 if "fairness" in field.name else 1 for field in fields(Human)])
    return Human(*least_squares(misses, highest / 2, bounds=(0, highest)).x)


def accuracy(human):
    """By study and outcome: the errors over its four cells, beside those of copying Table A2."""
    cells = published_cells()
    cells["model"], model_sd = predict(human, cells)
    cells["standing"] = [game.standing for game in cells.game]
    copied = cells.query("study == 'study1'").groupby(["standing", "outcome"])["mean"].mean()
    copy = cells.join(copied.rename("copy"), on=["standing", "outcome"])["copy"]
    cells = cells.assign(
        mean_error=(cells.model - cells["mean"]).abs(),
        copy_error=(copy - cells["mean"]).abs(),
        sd_error=(model_sd - cells["sd"]).abs(),
        inside_interval=cells.model.between(cells.ci_low, cells.ci_high),
    )
    averaged = ["mean", "model", "mean_error", "copy_error", "sd_error"]
    summary = dict.fromkeys(averaged, "mean") | {"inside_interval": "sum"}
    return cells.groupby(["study", "outcome"]).agg(summary).rename(columns={"mean": "published"})
