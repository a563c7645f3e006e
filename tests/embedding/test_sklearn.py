import datetime
import enum
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from support.tickets import LABELS, METHODS, NEW_LABELS, NEW_TEXTS, TEXTS

from textcat_index import Index, InputError, UsageError
from textcat_index.sklearn import TextcatClassifier

CLASSES = sorted(set(LABELS))
Colour = enum.Enum("Colour", "RED GREEN BLUE")
THREE = ["red apple cherry", "green grass leaf", "blue sky sea"]


@pytest.fixture(scope="module")
def fitted():
    return TextcatClassifier().fit(TEXTS, LABELS)


@pytest.mark.parametrize("method", METHODS)
def test_answers_as_an_index_of_the_same_documents(method):
    classifier = TextcatClassifier(method=method).fit(TEXTS, LABELS)
    with Index(":memory:") as index:
        index.add_many(zip(TEXTS, LABELS, strict=True))
        expected = list(index.classify_many(NEW_TEXTS, method=method))
    assert classifier.predict(NEW_TEXTS).tolist() == [one.label for one in expected]
    if method == "linear":
        assert classifier.predict_proba(NEW_TEXTS).max(axis=1) == pytest.approx(
            [one.confidence for one in expected]
        )
    else:
        scores = [[one.scores[label] for label in CLASSES] for one in expected]
        np.testing.assert_allclose(classifier.decision_function(NEW_TEXTS), scores, atol=1e-6)


@pytest.mark.parametrize(
    "labels",
    [
        [10, 2, -1],
        [1.0, 2.0, 3.0],
        [True, False, True],
        ["007", "7", ""],
        ["a\0", "a", "x" * 2000],
        [7, "7", "#2"],
        [1, 2.0, 2**70],
        [-1, 0, 2**63],
        [b"x", b"y", b"z"],
        [("a", 1), ("a", 2), ("b", 1)],
        list(Colour),
        [datetime.date(2020, 1, day) for day in (1, 2, 3)],
        np.array([3, 1, 2], np.int8),
        np.array(["b", "a", "c"]),
        np.array(["2020", "2021", "2022"], "datetime64[ns]"),
    ],
    ids=lambda labels: repr(labels)[:30],
)
def test_labels_come_back_as_given(labels):
    predicted = TextcatClassifier(method="centroid").fit(THREE, labels).predict(THREE)
    if isinstance(labels, np.ndarray):
        assert predicted.dtype == labels.dtype
        labels = labels.tolist()
    assert [(type(one), one) for one in predicted.tolist()] == [(type(one), one) for one in labels]


@pytest.mark.parametrize(
    "given",
    [
        tuple,
        iter,
        np.array,
        lambda items: np.array(items, object),
        lambda items: pd.Series(items, index=range(len(items), 0, -1)),
        lambda items: pd.Series(items, dtype="category"),
    ],
)
def test_takes_any_kind_of_column(given, fitted):
    classifier = TextcatClassifier().fit(given(TEXTS), given(LABELS))
    assert classifier.classes_.tolist() == CLASSES
    np.testing.assert_array_equal(classifier.predict_proba(given(NEW_TEXTS)), fitted.predict_proba(NEW_TEXTS))


def test_takes_a_table_of_one_column_and_term_counts(fitted):
    assert fitted.predict(pd.DataFrame({"body": NEW_TEXTS})).tolist() == NEW_LABELS
    classifier = TextcatClassifier().fit([{"a": 2}, {"b": 1}], [0, 1])
    assert classifier.predict([{"b": 3}, {"a": 1}]).tolist() == [1, 0]


@pytest.mark.parametrize("method", METHODS)
def test_row_order_leaves_no_trace(method):
    rows = list(zip(TEXTS + TEXTS[:9], LABELS + LABELS[2:11], strict=True)) * 2
    shuffled = random.Random(0).sample(rows, len(rows))
    first, second = (
        TextcatClassifier(method=method).fit(*zip(*one, strict=True)) for one in (rows, shuffled)
    )
    np.testing.assert_array_equal(first.decision_function(NEW_TEXTS), second.decision_function(NEW_TEXTS))


@pytest.mark.parametrize("method", METHODS)
def test_partial_fit_equals_fit_with_new_classes_and_repeats(method):
    texts, labels = zip(
        *sorted(zip(TEXTS, LABELS, strict=True), key=lambda row: row[1])[::-1] * 2, strict=True
    )
    stepwise = TextcatClassifier(method=method)
    for start in range(0, 160, 40):
        stepwise.partial_fit(texts[start : start + 40], labels[start : start + 40])
    whole = TextcatClassifier(method=method).fit(texts, labels)
    assert len(stepwise.index_) == 160
    np.testing.assert_allclose(
        stepwise.decision_function(NEW_TEXTS), whole.decision_function(NEW_TEXTS), atol=1e-5
    )


def test_one_more_row_counts_at_once():
    classifier = TextcatClassifier().fit(TEXTS, LABELS)
    classifier.partial_fit(["Are you hiring warehouse staff?"], ["apply"])
    assert classifier.classes_.tolist() == sorted([*CLASSES, "apply"])
    assert classifier.predict(["Are you hiring warehouse staff?", NEW_TEXTS[0]]).tolist() == [
        "apply",
        "billing",
    ]


@pytest.mark.parametrize("method", METHODS)
def test_a_declared_class_has_a_column_and_is_never_predicted(method):
    classifier = TextcatClassifier(method=method).partial_fit(THREE[:2], [5, 9], classes=[1, 5, 9])
    assert classifier.classes_.tolist() == [1, 5, 9]
    decisions = classifier.decision_function([*THREE[:2], "zzqqj"])
    assert np.isfinite(decisions).all()
    assert decisions.argmax(axis=1).tolist() == [1, 2, 1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("labels", [["a", "b", "c", "b"], ["a", "b", "b", "b"], ["b"] * 4])
def test_a_text_with_no_known_term_gets_the_most_frequent_class(method, labels):
    classifier = TextcatClassifier(method=method).fit([*THREE, "green tea"], labels)
    assert classifier.predict(["", "zzqqj", "?!"]).tolist() == ["b"] * 3
    if method in ("linear", "bayes"):
        shares = [labels.count(label) / 4 for label in classifier.classes_]
        assert classifier.predict_proba([""])[0] == pytest.approx(shares)
    else:
        assert not hasattr(classifier, "predict_proba")


@pytest.mark.parametrize("method", METHODS)
def test_two_classes_give_one_signed_decision(method):
    classifier = TextcatClassifier(method=method).fit(TEXTS, [label == "billing" for label in LABELS])
    decisions = classifier.decision_function([*NEW_TEXTS, "zzqqj"])
    assert decisions.shape == (7,)
    assert ((decisions > 0) == classifier.predict([*NEW_TEXTS, "zzqqj"])).all()
    assert roc_auc_score([label == "billing" for label in NEW_LABELS], decisions[:6]) == 1


def test_probabilities_suit_the_metrics(fitted):
    assert log_loss(NEW_LABELS, fitted.predict_proba(NEW_TEXTS)) < np.log(len(CLASSES)) / 2
    assert fitted.predict([]).shape == (0,)
    assert fitted.predict_proba([]).shape == (0, len(CLASSES))


def test_copies_are_independent_and_nothing_touches_the_disk(fitted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(copy.predict_proba(NEW_TEXTS), fitted.predict_proba(NEW_TEXTS))
    copy.partial_fit(TEXTS[:1], LABELS[:1])
    assert (len(copy.index_), len(fitted.index_)) == (81, 80)
    assert len(copy.fit(THREE, [1, 2, 3]).index_) == 3
    with pytest.raises(NotFittedError):
        clone(fitted).predict(NEW_TEXTS)
    assert not list(tmp_path.iterdir())


def test_settings_reach_the_index():
    classifier = TextcatClassifier(language="de", stop_words=["die"]).fit(["die Häuser", "Katzen"], [0, 1])
    assert classifier.index_.tokens("die Häuser") == ["haus"]


def test_grid_search_in_two_processes():
    grid = [{"model__method": ["centroid"]}, {"model__method": ["knn"], "model__k": [1, 5]}]
    pipeline = Pipeline([("shout", FunctionTransformer(np.char.upper)), ("model", TextcatClassifier())])
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(TEXTS, LABELS)
    alone = cross_val_score(TextcatClassifier(method="knn", k=5), TEXTS, LABELS, cv=2)
    assert search.cv_results_["mean_test_score"][2] == pytest.approx(alone.mean())
    assert search.score(NEW_TEXTS, NEW_LABELS) > 0.8


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", ["a"], "Put one text in a list"),
        (["a", "b"], "ab", "Put one label in a list"),
        (["a", "b"], [1], "2 texts and 1 labels"),
        ([], [], "at least one text"),
        (pd.Series(["a", None]), [1, 2], "Row 1 of X.*fillna"),
        (pd.Series(["a", None], dtype="string"), [1, 2], "Row 1 of X.*fillna"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), [1], "Pick one column"),
        (sparse.csr_array(np.eye(2)), [1, 2], "no vectorizer"),
        ([1, 2], [1, 2], "Row 0 of X: A text must be a string"),
        (["a", "b"], [1, None], "NaN or None, in row 1"),
        (["a", "b"], pd.Series(["x", None], dtype="string"), "NaN or None, in row 1"),
        (["a", "b"], [0.5, 1.5], "continuous"),
        (["a", "b"], [["x", "y"], ["x"]], "multi_label"),
        (["a", "b"], [{"x"}, {"y"}], "hashable"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(texts, labels, message, fitted):
    for learn in (fitted.fit, fitted.partial_fit):
        with pytest.raises(InputError, match=message):
            learn(texts, labels)
    assert len(fitted.index_) == 80
    assert fitted.classes_.tolist() == CLASSES


def test_an_option_of_another_method_is_refused_at_fit():
    with pytest.raises(UsageError, match="takes no k"):
        TextcatClassifier(k=3).fit(TEXTS, LABELS)
