import numpy as np
import pytest
from scipy import stats

from textcat_index.errors import UsageError
from textcat_index.evaluation.results import TTest
from textcat_index.evaluation.significance import paired_t_test, sign_test, verdict


@pytest.mark.parametrize("splits", [2, 5, 10])
def test_the_t_test_equals_scipys(splits):
    first, second = np.random.default_rng(splits).uniform(0.7, 0.9, (2, splits))
    ours, theirs = paired_t_test(first, second), stats.ttest_rel(first, second)
    assert (ours.t, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert ours.difference == pytest.approx(first.mean() - second.mean())


def test_differences_that_do_not_vary_prove_nothing():
    assert paired_t_test([0.5, 0.7], [0.5, 0.7]) == TTest(0, 0, 1)
    constant = paired_t_test([0.3, 0.8, 0.9], [0.2, 0.7, 0.8])
    assert (constant.t, constant.p, verdict(constant)) == (None, None, "untestable")


def test_verdicts():
    high, low = [0.91, 0.92, 0.90, 0.93], [0.80, 0.82, 0.81, 0.80]
    assert verdict(paired_t_test(high, low)) == "better"
    assert verdict(paired_t_test(low, high)) == "worse"
    assert verdict(paired_t_test(high, [0.92, 0.90, 0.91, 0.92])) == "alike"


@pytest.mark.parametrize(
    ("wins", "losses", "z"), [(18, 5, 2.71), (23, 0, 4.80), (22, 1, 4.38), (5, 18, -2.71)]
)
def test_the_sign_test_gives_the_values_of_han_and_karypis(wins, losses, z):
    test = sign_test([1] * wins + [-1] * losses + [0, 0], [0] * (wins + losses + 2))
    assert (test.wins, test.losses, test.ties, round(test.z, 2)) == (wins, losses, 2, z)
    assert test.p == pytest.approx(2 * stats.norm.sf(abs(test.z)))


def test_a_sign_test_of_ties_alone_is_zero():
    assert sign_test([0.1 + 0.2], [0.3]).z == 0


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ([1], [2], "two splits"),
        ([1, 2], [1], "pairs"),
        ([1, float("nan")], [1, 2], "finite"),
        (0.9, 0.8, "list of numbers"),
        (["0.9", "0.8"], [1, 2], "numbers, not '0.9'"),
    ],
)
def test_results_that_cannot_be_tested_are_refused(first, second, cause):
    with pytest.raises(UsageError, match=cause):
        paired_t_test(first, second)
