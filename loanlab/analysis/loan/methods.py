"""One loan study's methods, in paragraphs for a paper. They name only what was run."""

import pandas as pd

from loanlab.analysis.least_squares import RESAMPLES
from loanlab.analysis.loan.results import LoanResults, StudyResults, scales_of
from loanlab.analysis.models import OUTCOMES
from loanlab.analysis.sample import language_names, sample_in_words
from loanlab.analysis.sentences import MEANINGS, factors_in_words, in_a_sentence, listed
from loanlab.core.terms import where_measured
from loanlab.loan.condition import Condition
from loanlab.reporting.numbers import counted, number
from loanlab.reporting.report import Section

_PAPER_MODELS = {
    "across_groups": "one that compares the fair {} with the unfair one",
    "own_group": "one that compares each group under the unfair {} with the fair one",
}


def methods_section(results: LoanResults, export: pd.DataFrame, seed: int) -> Section:
    studies = [
        Section(
            result.name,
            [
                sample_in_words(results, result.study, export),
                _game(result),
                _measures(result),
                _tests(result, seed),
            ],
        )
        for result in results.studies
    ]
    lead = (
        "These paragraphs are written to go into a paper. Every round was checked against the "
        "rules stored with its session. Withdrawn answers are used nowhere."
    )
    return Section("Methods of the loan study", [lead, *studies])


def unlike_the_paper(result: StudyResults) -> list[str]:
    """How the study differs from the paper's nearest one, apart from its people."""
    varied = {factor.key for factor in result.design.factors}
    changes = [
        f"{key} as a factor" if key in varied else f"{key} = {value}"
        for key, value in result.study.departures.items()
    ]
    languages = sorted(set(language_names(result.assigned)))
    return changes + [f"language = {' or '.join(languages)}"] * (languages != ["English"])


def _game(result: StudyResults) -> str:
    design = result.design
    cells = [Condition.from_config(config) for config in design.cell_configs]
    decider, (first, second) = result.decider, design.groups

    def levels(key: str, scale: int = 1) -> str:
        values = dict.fromkeys(dict(cell.rules)[key] * scale for cell in cells)
        return " or ".join(format(value, ",.7g") for value in values)

    sentences = [
        "Participants played the loan game of Gemalmaz and Yin (arXiv:2410.03126), as members of "
        f"the {first} or the {second} group. They began with {levels('start_coins')} coins, and "
        f"could apply for a loan in up to {levels('max_rounds')} rounds. An application cost "
        f"{levels('application_cost')} coins, and an approval paid {levels('approval_reward')}."
    ]
    if any(cell.procedure.offers_improvement for cell in cells):
        sentences.append(f"An attempt to improve one's credit cost {levels('improvement_cost')}.")
    if any(cell.procedure.treatment == "unfair" for cell in cells):
        sentences.append(
            f"The unfair {decider} added {levels('approval_bias', 100)} percentage points to the "
            f"{first} group's chance of approval, and took as many from the {second} group's."
        )
    if result.has_markets:
        banks = result.assigned["market"].nunique()
        sentences.append(
            f"Before exclusions, {counted(result.assigned['market'].count())} were spread over "
            f"{counted(banks, 'market', 'markets')}, each with a bank that learned from the loans "
            "that it approved. There, fair and unfair say how the bank began."
        )
    if design.factors:
        cells_made = f", which made {len(cells):,} cells" * (len(design.factors) > 1)
        sentences.append(
            f"We varied {factors_in_words(design.factors)} between people{cells_made}."
        )
    if changes := [each for each in unlike_the_paper(result) if not each.endswith("a factor")]:
        sentences.append(f"Unlike theirs, the study had {listed(changes)}.")
    return " ".join(sentences)


def _measures(result: StudyResults) -> str:
    design, sentences = result.design, []
    alphas = result.scales.set_index("scale")["alpha"].dropna()
    for name, outcome in design.outcomes.items():
        meaning = MEANINGS.get(name, "a field that we added to the study")
        if scale := outcome.scale:
            scores = scale.possible_scores
            alpha = f"; Cronbach's alpha = {number(alphas[name])}" if name in alphas else ""
            items = counted(len(scale.items), "item", "items")
            keyed = ", with negative ones reversed" * any(item.negative for item in scale.items)
            meaning = f"the sum of {items}{keyed} ({scores[0]} to {scores[-1]}{alpha})"
        where = where_measured(design, name)
        sentences.append(f"{outcome.title} is {meaning}{f', where {where}' * bool(where)}.")
    if any(config["decider"] != "ai" for config in design.cell_configs):
        sentences.append("The items on fairness named whoever was said to decide.")
    return " ".join([*sentences, "Closing the tab was never counted as a choice to stop."])


def _bounds(result: StudyResults) -> str:
    bounds = result.paper_coefficients.groupby("outcome", sort=False)["bound"].max()
    titles = {name: in_a_sentence(title) for name, title in OUTCOMES.items()}
    return listed([f"±{bound:g} for {titles[str(name)]}" for name, bound in bounds.items()])


def _tests(result: StudyResults, seed: int) -> str:
    fitted, decider = set(result.coefficients["model"]), result.decider
    tested = result.hypotheses["p"].notna().any()
    if not fitted and not tested:
        return "No model was fitted. The study's results say why."
    sentences = []
    if result.study.is_registered:
        tests = (
            "The regressions were"
            if result.status("paper") == "registered"
            else "The hypotheses were"
        )
        sentences.append(
            f"{tests} in our registered plan, and all other results are exploratory. "
            "Any departures from the plan are listed in departures.csv."
        )
    if tested or "factorial" in fitted:
        errors = ", with HC2 standard errors and Satterthwaite's degrees of freedom"
        sentences.append(
            "We fitted least squares with a mean for each cell, adjusted for initial credit "
            f"level{'' if result.has_markets else errors}."
        )
    if tested:
        one_sided = ", or two one-sided tests for equivalence"
        sentences.append(
            "Each hypothesis is a contrast of the cells' means, with any covariates that it lists. "
            f"Tests are two-sided{one_sided if result.hypotheses['bound'].notna().any() else ''}. "
            "Holm's method holds the chance of any false claim among the hypotheses to 5%."
        )
    if paper := [text.format(decider) for model, text in _PAPER_MODELS.items() if model in fitted]:
        traits = {scale.name: in_a_sentence(scale.title) for scale in scales_of(result.study)}
        titles = traits | {"initial_level": "initial credit level"}
        terms = result.paper_coefficients["term"].unique()
        covariates = [titles[term] for term in terms if term in titles]
        sentences.append(
            f"We fitted Gemalmaz and Yin's regressions: {', and '.join(paper)}. They adjust for "
            f"{listed(covariates or ['nothing'])}, and are not corrected for multiple comparisons."
        )
    if result.has_markets:
        sentences.append(
            "The market is the unit in every model: standard errors are clustered by market, with "
            "Bell and McCaffrey's correction for few clusters (CR2) and Satterthwaite's degrees of "
            "freedom."
        )
        if result.people["market"].isna().any():
            sentences.append("Someone whose bank did not learn is a cluster of one.")
    elif paper:
        sentences.append(
            f"Their intervals are percentiles of {RESAMPLES:,} resamples of participants, with "
            f"seed {seed}."
        )
    if paper:
        sentences.append(
            "An effect in the regressions is equivalent to zero if its 90% interval lies within "
            f"{_bounds(result)}."
        )
    return " ".join(sentences)
