"""What each column of the shortlisting experiment's estimates means."""

from loanlab.analysis.result_columns import RESULT_COLUMNS
from loanlab.analysis.shortlisting.estimates import EFFECTS, FACTORS, SCALES
from loanlab.core.columns import Column, by_name, one_of

GLOSSARY = by_name(
    *RESULT_COLUMNS.values(),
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
