"""The wide export as two tidy tables: one row for each person, and one for each round played."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from loanlab.analysis.exports import CODE, cells
from loanlab.analysis.loan.glossary import GLOSSARY
from loanlab.analysis.loan.studies import Study
from loanlab.analysis.models import OUTCOMES
from loanlab.analysis.people import own_fields, people_table
from loanlab.core.columns import player_column
from loanlab.loan.columns import LOAN_GAME
from loanlab.loan.procedure import FAVORED_GROUPS, Treatment
from loanlab.loan.rules import MOST_ROUNDS, Action, Standing
from loanlab.loan.survey import SCALES

_FIRST = ("code", "study", "included", "exclusion", "left_at", "treatment", "applicant_group")


def participants_table(
    export: pd.DataFrame, screening: pd.DataFrame, studies: Sequence[Study]
) -> pd.DataFrame:
    """Each person's assignment, answers, scale scores and outcomes.

    Improvement and retention are empty for someone who left in mid-game: they never chose to stop.
    """
    people = people_table(export, screening, ("consent", "tutorial", "survey", "debrief"))
    people = people.rename(columns={"start_level": "initial_level"})
    people["study"] = pd.Series(
        {row: study.name for study in studies for row in study.members}, dtype=object
    )
    measures = pd.concat([_standing(people), _play(export)], axis=1)
    for scale in SCALES:
        answers = people[[item.name for item in scale.items]].astype("Int64")
        measures[scale.name] = scale.score(answers)
    table = pd.concat([people, measures], axis=1)
    order = list(dict.fromkeys([*_FIRST, "standing", *OUTCOMES, *measures, *people]))
    return pd.concat([table[order], own_fields(export, taken=[*order, *GLOSSARY])], axis=1)


def rounds_table(export: pd.DataFrame, participants: pd.DataFrame) -> pd.DataFrame:
    """A row for each choice that was made, a choice to stop included."""
    about = participants[["study", "included", "standing"]]
    rounds = []
    for number in range(1, MOST_ROUNDS + 1):
        headers = {name: player_column("loan_game", name, number) for name in LOAN_GAME}
        fields = pd.DataFrame({name: cells(export, header) for name, header in headers.items()})
        table = pd.concat([export[CODE].rename("code"), about, fields], axis=1)
        table.insert(1, "round", number)
        rounds.append(table[fields["action"].notna()])
    played = [table for table in rounds if len(table)] or rounds[:1]
    return pd.concat(played).sort_index(kind="stable").reset_index(drop=True)


def _standing(people: pd.DataFrame) -> pd.DataFrame:
    known = people["treatment"].notna()
    fair = people["treatment"] == Treatment.FAIR
    favored = people["applicant_group"].isin(FAVORED_GROUPS)
    terms = {"fair_ai": fair, "advantaged": ~fair & favored, "disadvantaged": ~fair & ~favored}
    table = pd.DataFrame(terms).astype("Int64")
    table["standing"] = np.select(list(terms.values()), list(map(str, Standing)), "")
    return table[known].reindex(people.index)


def _play(export: pd.DataFrame) -> pd.DataFrame:
    def each_round(name: str) -> pd.DataFrame:
        headers = [player_column("loan_game", name, n) for n in range(1, MOST_ROUNDS + 1)]
        return export.reindex(columns=headers)

    actions = each_round("action")
    applications = actions.isin([Action.APPLY, Action.IMPROVE]).sum(axis=1).astype("Int64")
    stopped = actions.isin([Action.STOP]).any(axis=1)
    complete = stopped | (applications == export["session.config.max_rounds"]).astype(bool)
    began = export["participant.treatment"].notna()
    ends = np.select([stopped, complete], ["stopped", "all_rounds"], "left")
    attempts = actions.isin([Action.IMPROVE]).sum(axis=1).astype("Int64")
    balance = each_round("balance").astype(float).ffill(axis=1).iloc[:, -1].astype("Int64")
    return pd.DataFrame(
        {
            "improvement": attempts.where(complete),
            "retention": applications.where(complete),
            "game_end": pd.Series(ends, export.index).where(began),
            "rounds_seen": applications.where(began),
            "final_balance": balance.where(complete),
        }
    )
