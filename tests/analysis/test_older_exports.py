"""Synthetic exports that commit 86a776a simulated, beside the coefficients that it found."""

import lzma
from pathlib import Path

import pandas as pd

from loanlab.analysis.codebook import by_study
from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.results import loan_results
from loanlab.analysis.results import Options

STORED = Path(__file__).with_name("format_1")


def test_the_papers_three_studies_give_the_same_coefficients_and_intervals(tmp_path):
    for packed in STORED.glob("synthetic_study*.xz"):
        (tmp_path / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
    export = read_exports(sorted(tmp_path.iterdir()))
    results = loan_results(export, Options(include_test_data=True))
    now = by_study({result.study.name: result.coefficients for result in results.studies})
    then = pd.read_csv(STORED / "synthetic_coefficients.csv.xz").drop(columns="test_data")
    then["equivalent"] = then["equivalent"].astype("boolean")
    assert len(then) == 4 * 3 * 13
    pd.testing.assert_frame_equal(
        now[then.columns].reset_index(drop=True), then, check_dtype=False, rtol=0, atol=1e-9
    )
