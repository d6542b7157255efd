"""The results that Gemalmaz and Yin report (arXiv:2410.03126), named as ours are.

The studies are study1, study2_easy_to_hard, study2_hard_to_easy and study3.
"""

from pathlib import Path

import pandas as pd


def coefficients() -> pd.DataFrame:
    """Tables 2 to 4: study, outcome, model, term, estimate, ci_low, ci_high.

    One estimate is empty. Table 2, Model 5 misprints risk attitude as 0.06, outside its interval.
    """
    return pd.read_csv(Path(__file__).with_name("coefficients.csv"))


def descriptives() -> pd.DataFrame:
    """Tables A2 to A5: study, treatment, applicant_group, outcome, n, mean, sd, ci_low, ci_high."""
    return pd.read_csv(Path(__file__).with_name("descriptives.csv"))
