"""scikit-learn's own checks.

It feeds them numbers, and so skips nearly all for an estimator of texts. They are run on a subclass that
spells each row of numbers as a text and leaves everything else, the labels included, to the classifier.
"""

import numpy as np
import pytest
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted, validate_data

from textcat_index.sklearn import TextcatClassifier


class OnSpeltNumbers(TextcatClassifier):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        tags.input_tags.one_d_array = tags.input_tags.string = tags.input_tags.dict = False
        return tags

    def _spelt(self, X, *, reset):
        rows = validate_data(self, X, reset=reset, dtype=float)
        return [
            " ".join(
                f"c{column}s{scale}v{np.floor(value * scale):.0f}".replace("-", "m")
                for column, value in enumerate(row)
                for scale in (1, 2, 4)
            )
            for row in rows
        ]

    def _learn(self, X, y, classes, *, afresh):
        return super()._learn(self._spelt(X, reset=afresh), y, classes, afresh=afresh)

    def _scores(self, X):
        check_is_fitted(self)
        return super()._scores(self._spelt(X, reset=False))


@estimator_checks.parametrize_with_checks([OnSpeltNumbers()])
def test_the_whole_suite_on_numbers_spelt_as_texts(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_estimator_tags_renamed,
        estimator_checks.check_estimators_unfitted,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
        estimator_checks.check_valid_tag_types,
    ],
)
def test_the_checks_that_need_no_data(check):
    check("TextcatClassifier", TextcatClassifier())
