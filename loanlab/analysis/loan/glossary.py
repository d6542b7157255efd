"""What each column of the loan study's estimates means."""

from loanlab.analysis.factorial import MODEL, VERDICTS
from loanlab.analysis.models import MODEL_NAMES
from loanlab.analysis.result_columns import RESULT_COLUMNS
from loanlab.core.columns import Column, by_name, one_of

GLOSSARY = by_name(
    *RESULT_COLUMNS.values(),
    Column("model", str, "The model.", MODEL_NAMES | {MODEL: "Every factor and interaction"}),
    Column(
        "term",
        str,
        "The predictor. KEY[LEVEL] is that level minus the first, averaged equally over the other "
        "factors; a colon makes a difference of differences; a bare numeric KEY is a slope.",
    ),
    Column("reliable", bool, "The 95% interval leaves out zero."),
    Column("ci90_low", float, "The low end of the 90% interval."),
    Column("ci90_high", float, "Its high end."),
    Column("bound", float, "The smallest effect of interest, in a test of equivalence."),
    Column("equivalent", bool, "The 90% interval lies within plus and minus the bound."),
    Column("published_estimate", float, "Gemalmaz and Yin's estimate in the matching study."),
    Column("published_ci_low", float, "The low end of their 95% interval."),
    Column("published_ci_high", float, "Its high end."),
    Column("hypothesis", str, "Its name in the session config."),
    Column("covariates", str, "What the model adjusts for."),
    Column("predicted", float, "The effect that was declared. Its sign is the one predicted."),
    Column("df", float, "The degrees of freedom of the t test."),
    Column(
        "p_holm", float, "The p value, adjusted by Holm's method for all of a study's hypotheses."
    ),
    Column("verdict", str, "What the test says of the hypothesis.", VERDICTS),
    Column("status", str, "Whether the plan holds this test.", one_of("registered", "exploratory")),
    Column("reason", str, "Why the hypothesis was not tested."),
    Column("cell", str, "The level of each factor."),
    Column("question", str, "The demographic question."),
    Column("answer", str, "The answer, in the bands of the paper's Table A1 where it has them."),
    Column("share", float, "The share of those analyzed, from 0 to 1."),
    Column("rule", str, "A key of the session config."),
    Column("value", str, "Its value in this study."),
)
