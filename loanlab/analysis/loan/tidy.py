"""The loan sessions of an export as tidy tables: a row for each person, and one for each round."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis import review
from loanlab.analysis.dropout import Sides, lopsided
from loanlab.analysis.exclusions import own_reasons, screen, shared_reasons, withhold
from loanlab.analysis.exports import CODE, cells, designs, level_of, rows_with_app
from loanlab.analysis.loan.checks import check_play
from loanlab.analysis.loan.studies import LoanPool, find_studies
from loanlab.analysis.own_fields import own_glossary, own_headers, own_table
from loanlab.analysis.people import people_glossary, people_table
from loanlab.analysis.pools import batch_numbers, batches_table, study_column
from loanlab.analysis.registration import registered
from loanlab.analysis.results import Options, Tidied
from loanlab.analysis.sharing import plays_own_gender
from loanlab.core.columns import Column, Columns, by_name, one_of, player_column
from loanlab.core.design import Design
from loanlab.core.hypotheses import divisions_of
from loanlab.loan.columns import APPLICANT, LOAN_GAME
from loanlab.loan.experiment import LOAN
from loanlab.loan.procedure import standing_of
from loanlab.loan.rules import Action, Standing

_ROUNDS = range(1, LOAN.rounds + 1)
_FIRST = ("code", "study", "included", "exclusion", "left_at", "treatment", "applicant_group")
_ARM = ("participant.treatment", "participant.applicant_group", "participant.improvement_scheme")
_COMMENT = player_column("survey", "fairness_comment")
_TERMS = dict(zip(("fair_ai", "advantaged", "disadvantaged"), Standing, strict=True))
_MEASURES = by_name(
    Column("standing", str, "How the AI treated the person's group.", one_of(*Standing)),
    Column("improvement", int, "Attempts to improve. Empty for someone who left in mid-game."),
    Column("retention", int, "Applications made. Empty for someone who left in mid-game."),
    Column("appeals", int, "Denials that were appealed. Empty in a cell without appeals."),
    Column("belief_error", float, "The mean distance of belief from 100 × true_chance."),
    Column("optimism", float, "The mean of belief − 100 × true_chance."),
    replace(
        APPLICANT["market"], meaning="The learning bank that was met. No two sessions share one."
    ),
    Column("fair_ai", int, "1 under the fair AI."),
    Column("advantaged", int, "1 for red or male under the unfair AI."),
    Column("disadvantaged", int, "1 for blue or female under the unfair AI."),
    Column(
        "game_end",
        str,
        "How the game ended.",
        {"stopped": "chose to stop", "all_rounds": "played them all", "left": "closed the tab"},
    ),
    Column("rounds_seen", int, "Applications made, whether or not the game was completed."),
    Column("final_balance", int, "Coins at the end of the game."),
    replace(APPLICANT["start_level"], name="initial_level"),
)


def tidy_loans(export: pd.DataFrame, options: Options) -> Tidied[LoanPool]:
    """Exclude, check, pool and tidy the loan sessions in the result of `read_exports`."""
    whole = rows_with_app(export, LOAN.app)
    options.progress(f"Checking {len(whole):,} rows")
    comments = dict(zip(whole[CODE], cells(whole, _COMMENT).fillna(""), strict=True))
    marks = review.read_marks(options.review, comments.keys(), comments) if options.review else None
    marked = [] if marks is None else review.marked_codes(marks)
    reasons = [*shared_reasons(options.include_test_data), *options.reasons]
    screening = screen(whole, reasons + own_reasons(LOAN, "participant.treatment", marked))
    all_designs = [design for design, _ in designs(whole, LOAN)]
    arm = [*_ARM, *(factor.header for design in all_designs for factor in design.factors)]
    export = withhold(whole, screening, arm)
    check_play(export[~screening["withheld"]])
    pools = registered(find_studies(export), export, options)

    people = participants_table(export, screening, pools)
    people["batch"] = batch_numbers(whole, screening).mask(screening["withheld"])
    people["market"] = _markets(people)
    glossary = people_glossary(all_designs) | review.REVIEW | _MEASURES
    people, rounds = _with_own_fields(people, export, glossary)
    pools = [replace(pool, cautions=[*pool.cautions, *_cautions(pool, people)]) for pool in pools]
    glossary |= own_glossary(all_designs, people, rounds)

    reviewable = people["finished"]
    if marks is not None:  # no mark is lost, even if this export is older than the sheet
        reviewable = reviewable | people["code"].isin(marks.index)
    sheet = review.review_sheet(people[reviewable & ~screening["withheld"]], marks)
    batches = batches_table(whole, screening, pools)
    return Tidied(screening, people, rounds.reset_index(drop=True), pools, batches, glossary, sheet)


def participants_table(
    export: pd.DataFrame, screening: pd.DataFrame, studies: Sequence[LoanPool]
) -> pd.DataFrame:
    """Each person's cell, answers, scale scores and outcomes."""
    people = people_table(export, screening, LOAN).rename(columns={"start_level": "initial_level"})
    people["study"] = study_column(studies)
    withheld = screening["withheld"]
    parts = list(designs(export, LOAN))
    play = pd.concat(_play(rows[~withheld[rows.index]], design) for design, rows in parts)
    table = pd.concat([people, _standing(people), play], axis=1)
    table["applicant_group"] = table["applicant_group"].mask(withheld & plays_own_gender(table))
    factors = [factor.column for at, _ in parts if at.declares_factors for factor in at.factors]
    outcomes = [name for design, _ in parts for name in design.outcomes if name in table]
    first = [*_FIRST, *factors, "standing", *outcomes, *_MEASURES]
    return table.filter(list(dict.fromkeys([*first, *table])))


def rounds_table(
    export: pd.DataFrame, participants: pd.DataFrame, own: Sequence[str] = ()
) -> pd.DataFrame:
    """A row for each choice, a choice to stop included, with the export's index.

    `own` names the fields that a researcher added to the game.
    """
    factors = [factor.column for design, _ in designs(export, LOAN) for factor in design.factors]
    of_person = ["study", "batch", "included", *factors, "standing", "market"]
    about = participants[list(dict.fromkeys(of_person))]
    taken = {"code", "round", *about}
    names = {f"own.{name}" if name in taken else name: name for name in (*LOAN_GAME, *own)}
    rounds = []
    for number in _ROUNDS:
        at = {column: player_column(LOAN.app, name, number) for column, name in names.items()}
        fields = pd.DataFrame({column: cells(export, header) for column, header in at.items()})
        table = pd.concat([export[CODE].rename("code"), about, fields], axis=1)
        table.insert(1, "round", number)
        rounds.append(table[fields["action"].notna()])
    played = [table for table in rounds if len(table)] or rounds[:1]
    return pd.concat(played).sort_index(kind="stable")


def _with_own_fields(
    people: pd.DataFrame, export: pd.DataFrame, taken: Columns
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with the researcher's fields. A declared field of the rounds is summarized."""
    parts = list(designs(export, LOAN))
    headers = own_headers(export, [design for design, _ in parts])
    of_rounds = [at for at in headers if at.startswith(f"{LOAN.app}.") and ".player." in at]
    names = list(dict.fromkeys(header.rpartition(".")[2] for header in of_rounds))
    rounds = rounds_table(export, people, names)
    own = own_table(export, [at for at in headers if at not in of_rounds], [*taken, *names])
    people = pd.concat([people, own], axis=1)
    for design, rows in parts:
        for name, field in design.own_fields.items():
            if name in names and field.outcome:
                values = _numbers(rounds[name]).dropna().groupby(level=0).agg(field.over_rounds)
                people.loc[rows.index, name] = values.reindex(rows.index)
            elif field.outcome:
                people[name] = _numbers(cells(people, name))
    return people, rounds


def _numbers(values: "pd.Series[Any]") -> "pd.Series[float]":
    return pd.to_numeric(values.astype(object), errors="coerce").astype(float)


def _cautions(pool: LoanPool, people: pd.DataFrame) -> Iterator[str]:
    members = people.loc[pool.members]
    for name, field in pool.design.own_fields.items():
        if field.outcome and members["finished"].any() and members[name].isna().all():
            yield f"own_fields makes {name} an outcome, but no field of that name holds a number."
    # Those who leave in the tutorial are in no study, though it shows some of the factors.
    arrived = people[people["session_code"].isin(members["session_code"])]
    arrived = arrived.assign(finished=arrived["treatment"].notna())
    compared = [
        Sides(
            factor.key,
            str(level),
            str(factor.levels[0]),
            *(arrived[arrived[factor.column].isin([at])] for at in (level, factor.levels[0])),
        )
        for factor in pool.design.factors
        if factor.is_early
        for level in factor.levels[1:]
    ]
    for sides in lopsided(compared):
        yield (
            f"The tutorial lost {sides.losses[0]} people with {sides.name} = {sides.who}, against "
            f"{sides.losses[1]} with {sides.whom}. That can bias the effects of {sides.name}."
        )


def _markets(people: pd.DataFrame) -> "pd.Series[Any]":
    """Every session numbers its banks from 1. Here each batch goes on from the one before."""
    market = people["market"].astype("Int64")
    highest = market.groupby(people["batch"]).max().fillna(0)
    return market + people["batch"].map(highest.cumsum() - highest).astype("Int64")


def _standing(people: pd.DataFrame) -> pd.DataFrame:
    known = people[people["treatment"].notna()]
    standings = map(standing_of, known["treatment"], known["applicant_group"])
    standing = pd.Series(list(map(str, standings)), known.index, dtype=str)
    terms = {term: (standing == value).astype("Int64") for term, value in _TERMS.items()}
    return pd.DataFrame({"standing": standing, **terms})


def _play(rows: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The outcomes are empty for someone who left in mid-game: they never chose to stop."""

    def each_round(name: str) -> pd.DataFrame:
        return rows.reindex(columns=[player_column(LOAN.app, name, n) for n in _ROUNDS])

    actions = each_round("action")
    play = {
        "applied": actions.isin([Action.APPLY, Action.IMPROVE]).to_numpy().T,
        "improving": actions.isin([Action.IMPROVE]).to_numpy().T,
    }
    for name, column in LOAN_GAME.items():
        if column.type is not str:
            play[name] = each_round(name).to_numpy(float, na_value=np.nan).T
    applications = pd.Series(play["applied"].sum(axis=0), rows.index, dtype="Int64")
    stopped = actions.isin([Action.STOP]).any(axis=1)
    complete = stopped | applications.eq(level_of(rows, design, "max_rounds")).fillna(False)
    began = rows["participant.treatment"].notna()
    ends = np.select([stopped, complete.astype(bool)], ["stopped", "all_rounds"], "left")
    outcomes = {name: at.of_play(play) for name, at in design.outcomes.items() if at.of_play}
    for name, values in outcomes.items():
        outcomes[name] = np.where(_has_outcome(rows, design, name), values, np.nan)
    outcomes["final_balance"] = each_round("balance").astype(float).ffill(axis=1).iloc[:, -1]
    table = pd.DataFrame(outcomes, rows.index).convert_dtypes()[complete].reindex(rows.index)
    return table.assign(
        game_end=pd.Series(ends, rows.index).where(began), rounds_seen=applications.where(began)
    )


def _has_outcome(rows: pd.DataFrame, design: Design, outcome: str) -> Any:
    """Whether each person's cell has it. Nobody appeals where there are no appeals."""
    levels = zip(design.factors, divisions_of(design, outcome), strict=True)
    return np.all([cells(rows, factor.header).isin(at.levels) for factor, at in levels], axis=0)
