"""The loan sessions of an export as tidy tables: a row for each person, and one for each round."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from loanlab.analysis import review
from loanlab.analysis.dropout import Sides, lopsided
from loanlab.analysis.exclusions import own_reasons, screen, shared_reasons, withhold
from loanlab.analysis.exports import CODE, by_round, cells, designs, rows_with_app
from loanlab.analysis.loan import measures
from loanlab.analysis.loan.checks import check_play
from loanlab.analysis.loan.players import ROUNDS
from loanlab.analysis.loan.studies import LoanPool, find_studies
from loanlab.analysis.models import numbers
from loanlab.analysis.own_fields import own_glossary, own_headers, own_table
from loanlab.analysis.people import people_glossary, people_table
from loanlab.analysis.pools import batches_table
from loanlab.analysis.registration import registered
from loanlab.analysis.results import Options, Tidied
from loanlab.analysis.sharing import plays_own_gender
from loanlab.core.columns import Columns, player_column
from loanlab.core.hypotheses import read_hypotheses
from loanlab.loan.columns import LOAN_GAME
from loanlab.loan.experiment import LOAN

_FIRST = ("code", "study", "included", "exclusion", "left_at", "treatment", "applicant_group")
_ARM = ("participant.treatment", "participant.applicant_group", "participant.improvement_scheme")
_COMMENT = player_column("survey", "fairness_comment")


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
    people["market"] = measures.markets(people)
    glossary = people_glossary(all_designs) | review.REVIEW | measures.glossary(all_designs)
    people, rounds = _with_own_fields(people, export, pools, glossary)
    pools = [replace(pool, cautions=[*pool.cautions, *_cautions(pool, people)]) for pool in pools]
    glossary |= own_glossary(all_designs, glossary, people, rounds)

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
    people = people_table(export, screening, studies, LOAN)
    people = people.rename(columns={"start_level": "initial_level"})
    withheld = screening["withheld"]
    parts = list(designs(export, LOAN))
    play = pd.concat(
        measures.of_play(rows[~withheld[rows.index]], design) for design, rows in parts
    )
    table = pd.concat([people, measures.standings(people), play], axis=1)
    table["applicant_group"] = table["applicant_group"].mask(withheld & plays_own_gender(table))
    factors = [factor.column for at, _ in parts if at.declares_factors for factor in at.factors]
    outcomes = [name for design, _ in parts for name in design.outcomes if name in table]
    first = [*_FIRST, *factors, "standing", *outcomes, *measures.MEASURES]
    return table.filter(list(dict.fromkeys([*first, *table])))


def rounds_table(
    export: pd.DataFrame, participants: pd.DataFrame, own: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A row for each choice, a choice to stop included, with the export's index.

    `own` has the fields that a researcher added to the game, by the name of their column.
    """
    factors = [factor.column for design, _ in designs(export, LOAN) for factor in design.factors]
    of_person = ["study", "batch", "included", *factors, "standing", "market"]
    about = participants[list(dict.fromkeys(of_person))]
    names = {name: name for name in LOAN_GAME} | dict(own or {})
    rounds = by_round(export, LOAN.app, ROUNDS, names, signs=["action"])
    return rounds.join(about)[["code", "round", *about, *names]]


def _with_own_fields(
    people: pd.DataFrame, export: pd.DataFrame, pools: Sequence[LoanPool], taken: Columns
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with the researcher's fields. A model takes one number for each person."""
    parts = list(designs(export, LOAN))
    headers = own_headers(export, [design for design, _ in parts])
    of_rounds = [at for at in headers if at.startswith(f"{LOAN.app}.") and ".player." in at]
    names = list(dict.fromkeys(header.rpartition(".")[2] for header in of_rounds))
    rounds = rounds_table(export, people, {f"own.{at}" if at in taken else at: at for at in names})
    own = own_table(export, [at for at in headers if at not in of_rounds], [*taken, *names])
    people = pd.concat([people, own], axis=1)
    # A study's declaration holds for all its people, also in a session made before it was written.
    declared = [(design, rows.index) for design, rows in parts]
    for design, rows in [*declared, *((pool.design, pool.members) for pool in pools)]:
        covariates = {name for claim in read_hypotheses(design) for name in claim.covariates}
        for name, field in design.own_fields.items():
            if not (field.outcome or name in covariates):
                continue
            if name in names:
                each = pd.Series(numbers(rounds[name]), rounds.index).dropna()
                values = each.groupby(level=0).agg(field.over_rounds)
                people.loc[rows, name] = values.reindex(rows)
            elif field.outcome or name not in people:
                people[name] = numbers(cells(people, name))
    return people, rounds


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
