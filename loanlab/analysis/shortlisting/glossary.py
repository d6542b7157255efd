"""What each column of the shortlisting experiment's results means.

An export of both experiments has one codebook, so a name that both use is worded to fit both.
"""

from dataclasses import replace

from loanlab.analysis.exports import CONFIG
from loanlab.analysis.people import PEOPLE
from loanlab.analysis.shortlisting.estimates import EFFECTS, FACTORS, SCALES
from loanlab.analysis.shortlisting.tidy import OUTCOMES
from loanlab.core.columns import Column, by_name, one_of
from loanlab.shortlisting.columns import SHORTLISTING
from loanlab.shortlisting.tasks import GENDERS, TRUST

GLOSSARY = by_name(
    *PEOPLE.values(),
    *SHORTLISTING.values(),
    Column("study", str, "People with the same rules or tasks, who are analyzed together."),
    Column("round", int, "The round, from 1."),
    replace(CONFIG["favored_gender"], values=one_of("counterbalanced", *GENDERS, "as_listed")),
    Column("tasks_rated", int, "Shortlists rated, without the training."),
    Column("trust", float, f"The mean of trust_1 to trust_6. Items from {TRUST.source}."),
    *(
        Column(
            f"{outcome}_normalized",
            float,
            f"{title}, from 0 at this person's lowest to 1 at their highest. Empty if constant.",
        )
        for outcome, title in OUTCOMES.items()
    ),
    *(
        Column(f"{outcome}_varies", bool, f"{title} differs between this person's tasks.")
        for outcome, title in OUTCOMES.items()
    ),
    Column("outcome", str, "What is explained."),
    Column("factor", str, "Parity differences taken singly, or in bands.", one_of(*FACTORS)),
    Column("group", str, "A level or a band of the parity difference."),
    Column("count", int, "Ratings at a level, or means by person and task set in a band."),
    Column("mean", float, "The mean."),
    Column("sd", float, "The sample standard deviation."),
    Column("ci_low", float, "The low end of the 95% interval. The report gives its method."),
    Column("ci_high", float, "Its high end."),
    Column("df1", float, "The effect's degrees of freedom; corrected in repeated_anova.csv."),
    Column("df2", float, "The error's degrees of freedom, likewise."),
    Column("f", float, "The F statistic."),
    Column("p", float, "The p value: two-sided, and adjusted for all pairs in tukey.csv."),
    Column("group1", str, "The lower level or band of a pair."),
    Column("group2", str, "The higher one."),
    Column("difference", float, "The mean of group2 minus the mean of group1."),
    Column("scale", str, "The scale of the ratings.", SCALES),
    Column("effect", str, "Which slope, or difference of slopes.", EFFECTS),
    Column("n", int, "The number of people."),
    Column("estimate", float, "The least-squares coefficient."),
    Column("se", float, "Its standard error, from the jackknife over people."),
)
