"""What each column of the tables of results means."""

from loanlab.analysis.factorial import MODEL, VERDICTS
from loanlab.analysis.models import MODEL_NAMES
from loanlab.analysis.shortlisting.estimates import EFFECTS, FACTORS, SCALES
from loanlab.core.columns import Column, by_name, one_of

_SHARED = by_name(
    Column("outcome", str, "What is explained."),
    Column("n", int, "The number of people."),
    Column("mean", float, "The mean."),
    Column("sd", float, "The sample standard deviation."),
    Column("estimate", float, "The least-squares coefficient."),
    Column("se", float, "Its standard error: HC2, or in slopes.csv the jackknife over people."),
    Column("ci_low", float, "The low end of the 95% interval. The report gives its method."),
    Column("ci_high", float, "Its high end."),
    Column(
        "p", float, "Two-sided; of two one-sided tests if there is a bound; adjusted in tukey.csv."
    ),
    Column("scale", str, "A rating scale's name; in slopes.csv, normalized or raw ratings."),
    Column("items", int, "The scale's number of items."),
    Column("alpha", float, "Cronbach's alpha. Empty for one item, or if all totals are equal."),
)

LOAN_RESULTS = _SHARED | by_name(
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

SHORTLISTING_RESULTS = _SHARED | by_name(
    Column("factor", str, "Parity differences taken singly, or in bands.", one_of(*FACTORS)),
    Column("group", str, "A level or a band of the parity difference."),
    Column("count", int, "Ratings at a level, or means by person and task set in a band."),
    Column("df1", float, "The effect's degrees of freedom; corrected in repeated_anova.csv."),
    Column("df2", float, "The error's degrees of freedom, likewise."),
    Column("f", float, "The F statistic."),
    Column("group1", str, "The lower level or band of a pair."),
    Column("group2", str, "The higher one."),
    Column("difference", float, "The mean of group2 minus the mean of group1."),
    Column("effect", str, "Which slope, or difference of slopes.", EFFECTS),
    Column("model", str, "The scale of the ratings.", SCALES),
    Column("term", str, "A slope of shortlisting: `effect` in slopes.csv."),
)
