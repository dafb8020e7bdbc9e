import pandas as pd
import pytest

from core.studies.agreement import kendall_tau, ordinal_alpha


def alpha(*reviewers):
    cells = [
        (reviewer, item, int(value))
        for reviewer, row in enumerate(reviewers)
        for item, value in enumerate(row)
        if value != "."
    ]
    return ordinal_alpha(*(pd.Series(column) for column in zip(*cells, strict=True)))


def test_alpha_matches_krippendorffs_worked_example():
    """Four observers, twelve units and missing values, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    assert alpha("123321412...", "1233224125.3", ".3332342251.", "12332441251.") == pytest.approx(0.815, abs=5e-4)


def test_alpha_is_undefined_without_pairs_or_without_variation():
    assert alpha("12..", "..34") is None
    assert alpha("3331", "333.") is None
    assert alpha("123", "123") == 1


def test_tau_skips_items_without_a_score_and_is_undefined_for_a_constant():
    assert kendall_tau(pd.Series([1, None, 2, 3]), pd.Series([3, 9, 2, 1])) == -1
    assert kendall_tau(pd.Series([1, 2, 3]), pd.Series([2, 2, 2])) is None
