"""Fit the human-like player to Table A2, and see how well it predicts Tables A3 to A5.

Run as `python -m benchmarks.human`. The values that it prints are the defaults of `Human`.
"""

from dataclasses import asdict

import pandas as pd

from loanlab.planning.human import Human
from tests.support.human_fit import accuracy, fit

if __name__ == "__main__":
    print(pd.Series(asdict(fit())).round(3).to_string(), end="\n\n")
    print(accuracy(Human()).round(2).to_string())
