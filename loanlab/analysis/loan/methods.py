"""The report's account of the methods, limited to those that were run."""

from collections.abc import Sequence

from loanlab.analysis.least_squares import RESAMPLES
from loanlab.analysis.loan.results import StudyResults
from loanlab.reporting import Bullets, Section

_PAPER_MODELS = {
    "across_groups": "The model with Fair AI compares the fair AI with the unfair one.",
    "own_group": "The model with Advantaged and Disadvantaged compares each group under the "
    "unfair AI with everyone under the fair AI.",
}


def methods_section(studies: Sequence[StudyResults], seed: int) -> Section:
    models = {model for result in studies for model in result.coefficients["model"]}
    tested = any(result.hypotheses["p"].notna().any() for result in studies)
    points = [
        "Improvement is the number of attempts to improve, retention is the number of "
        "applications, and perceived fairness is the sum of six items, from 6 to 30. These are "
        "the measures of Gemalmaz and Yin (arXiv:2410.03126)."
    ]
    if any(result.study.design.scales for result in studies):
        points.append("Each further scale is the sum of its items, with negative ones reversed.")
    if paper := [text for model, text in _PAPER_MODELS.items() if model in models]:
        points += [
            f"{' '.join(paper)} As in the paper, least squares adjusts for risk attitude, fairness "
            "sensitivity, empathy and initial credit level, unless one is the same for everyone.",
            f"The paper's intervals are percentiles of {RESAMPLES:,} resamples of participants, "
            f"with seed {seed}. They are not adjusted for multiple comparisons.",
        ]
    if "factorial" in models or tested:
        points.append(
            "The factorial model is least squares with a mean for each cell. It adjusts only for "
            "initial credit level, since the survey's traits are measured after the treatment. "
            "Its intervals and p values use robust (HC2) standard errors, and Student's t with "
            "Satterthwaite's degrees of freedom."
        )
    if tested:
        points.append(
            "Each hypothesis is a term of that model, with any covariates that it lists. A term "
            "about groups divides the cells by group too, and a slope is that of a line through "
            "the levels' means. Tests are two-sided, or two one-sided tests for equivalence. "
            "Holm's method holds the chance of any false claim among a study's hypotheses to 5%."
        )
    if not models and not tested:
        points.append("No model was fitted. Each study's section says why.")
    points.append(
        "Every round was checked against the rules stored with its session. Closing the tab is "
        "never counted as a choice to stop. Withdrawn answers are used nowhere."
    )
    return Section("Methods of the loan study", [Bullets(points)])
