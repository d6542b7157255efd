"""For the ethics board: what people do, and what they are paid."""

from collections.abc import Iterable, Sequence

import pandas as pd

from loanlab.core.design import Design
from loanlab.core.factors import Factor
from loanlab.core.study import Ending, Study
from loanlab.loan.condition import Condition
from loanlab.loan.experiment import LOAN
from loanlab.packet.recording import app_of
from loanlab.packet.screens import page_name, part_name
from loanlab.packet.variants import Variant
from loanlab.recruiting import terms
from loanlab.reporting.numbers import counted
from loanlab.reporting.report import Block, Bullets, Section, Table
from loanlab.shortlisting.task_table import read_tasks
from loanlab.shortlisting.tasks import TRAINING, Shortlisting


def procedure(design: Design, variants: Sequence[Variant]) -> Section:
    blocks = _loan_game(design) if design.experiment is LOAN else _shortlisting(design)
    if design.factors:
        blocks += [
            f"Each person is assigned at random to one of {len(design.cells)} conditions:",
            Bullets([_explained(factor, design) for factor in design.factors]),
        ]
    if design.scales:
        titles = ", ".join(scale.title for scale in design.scales)
        blocks.append(f"People also answer the researcher’s own scales: {titles}.")
    return Section("Procedure", [*blocks, _pages(design, variants)])


def _explained(factor: Factor, design: Design) -> str:
    meaning = "The researcher’s own; screens.html shows what it changes"
    for section in design.experiment.sections:
        if field := section.model_fields.get(factor.key):
            meaning = (field.description or "").replace("`", "").partition(":")[0].rstrip(".")
    return f"{factor.key} ({', '.join(map(str, factor.levels))}): {meaning}."


def _loan_game(design: Design) -> list[Block]:
    games = [Condition.from_config(config) for config in design.cell_configs]

    def number(key: str) -> str:
        return " or ".join(dict.fromkeys(f"{getattr(game.rules, key):,}" for game in games))

    groups = " or ".join(design.groups)
    by_gender = games[0].procedure.grouping == "gender"
    sentences = [
        "In a game, people run a small business and apply to a bank for loans.",
        f"They play in the {groups} group, by the gender that they give; anyone who gives another "
        "or none gets one of the two at random, is paid as usual, and is left out of the analysis "
        "and the shared data."
        if by_gender
        else f"They are put in the {groups} group at random.",
        f"They start with {number('start_coins')} coins, and may stop after any round. The last is "
        f"round {number('max_rounds')}. An application costs {number('application_cost')} coins, "
        f"and an approval brings {number('approval_reward')}.",
    ]
    options = {
        "can pay coins to try to raise their score": [
            g.procedure.offers_improvement for g in games
        ],
        "can pay coins to appeal a denial": [g.switches.appeals.appeals for g in games],
        "state their chance of each approval": [bool(g.switches.beliefs.asks()) for g in games],
    }
    for option, offered in options.items():
        if any(offered):
            sentences.append(f"{'They' if all(offered) else 'In some conditions, they'} {option}.")
    if "survey" in design.config["app_sequence"]:
        sentences.append("A survey on themselves, their attitudes and the bank’s fairness follows.")
    return [" ".join(sentences)]


def _shortlisting(design: Design) -> list[Block]:
    gaps = [task.parity_difference for task in read_tasks(Shortlisting.from_config(design.config))]
    return [
        f"People play a recruiter. After {len(TRAINING)} for practice, they see "
        f"{counted(len(gaps), 'shortlist', 'shortlists')} of job applicants in a random order, "
        "and rate the fairness of each and their trust in the AI that is said to have made it. "
        "The gap between the shares of men and women who are shortlisted runs from "
        f"{min(gaps) * 100:.0f} to {max(gaps) * 100:.0f} percentage points."
    ]


def _pages(design: Design, variants: Sequence[Variant]) -> Table:
    parts: dict[str, dict[str, None]] = {app: {} for app in design.config["app_sequence"]}
    numbers: dict[str, list[int]] = {app: [] for app in parts}
    for number, variant in enumerate(variants, start=1):
        if (app := app_of(variant.screen.page)) in parts:
            parts[app][page_name(variant.screen.page)] = None
            numbers[app].append(number)
    rows = [
        (part_name(app), ", ".join(pages), _span(map(str, (numbers[app][0], numbers[app][-1]))))
        for app, pages in parts.items()
        if pages
    ]
    return Table(
        pd.DataFrame(rows, columns=["Part", "Pages", "In screens.html"]), "The pages, in order"
    )


def pay(design: Design) -> Section:
    study = Study.from_config(design.config)
    money, base = study.money.format, study.base_pay_cents(Ending.FINISHED)
    bonuses = terms.bonus_range_cents(design.config)
    totals = [base + bonus for bonus in bonuses]
    hourly = [round(total * 60 / study.expected_minutes) for total in totals]
    rows = [
        ("Finishes, even if they then withdraw their data", money(base), _span(map(money, bonuses)))
    ]
    if any(config.get("max_quiz_attempts") for config in design.cell_configs):
        for_quiz = money(study.base_pay_cents(Ending.FAILED_QUIZ))
        rows.append(("Runs out of attempts at the quiz", for_quiz, money(0)))
    rows.append(("Declines, is turned away, or leaves before the end", money(0), money(0)))
    blocks: list[Block] = [
        f"Someone who finishes earns {_span(map(money, totals))}. At the announced "
        f"{study.expected_minutes} minutes, that is {_span(map(money, hourly))} an hour. "
        "The checks of attention and for programs never affect pay.",
        Table(pd.DataFrame(rows, columns=["A person who", "Base pay", "Bonus"]), "Pay, by ending"),
    ]
    if design.experiment is LOAN:
        games = [Condition.from_config(config) for config in design.cell_configs]
        if prizes := [game.prize_cents for game in games if game.prize_cents]:
            blocks.append(
                f"The bonus includes a prize of up to {money(max(prizes))} for accurate beliefs."
            )
        if any(_bias_costs_money(game) for game in games):
            blocks.append(
                "The bonus follows from the coins, so where the bank is unfair, those in the "
                f"{design.groups[1]} group can expect a lower one."
            )
    return Section("Pay", blocks)


def _bias_costs_money(game: Condition) -> bool:
    is_biased = game.procedure.treatment == "unfair" and game.rules.approval_bias > 0
    return is_biased and game.lowest_bonus_cents < game.highest_bonus_cents


def _span(ends: Iterable[str]) -> str:
    return " to ".join(dict.fromkeys(ends))
