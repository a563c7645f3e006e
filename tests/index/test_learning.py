"""The linear model between fits, and when it is fitted again."""

import subprocess
import sys

import pytest
from support.samples import METHODS, QUERIES, help_desk
from support.topics import index_of, multi_label_documents, topic_documents

from textcat_index import Index

LABELS = ["a", "b", "c", "d"]
NOVEL = "zebra quagga okapi"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    with index_of(topic_documents(LABELS, 275), tmp_path_factory.mktemp("large") / "a.db", fit=True) as index:
        yield index


@pytest.fixture
def index():
    with index_of(topic_documents(LABELS, 25), fit=True) as index:
        yield index


@pytest.mark.parametrize("label", ["b", "new"])
def test_new_words_and_new_classes_count_at_once(index, label):
    assert index.classify(NOVEL).reason == "no_known_terms"
    index.add(NOVEL, label, fit=False)
    assert index.classify("okapi zebra").label == label


def test_a_removal_undoes_an_add(index):
    query = "w0x1 w1x2 w2x3"
    before = index.classify(query).scores
    index.add(NOVEL, "new", id="n", fit=False)
    index.remove("n", fit=False)
    assert index.classify(NOVEL).reason == "no_known_terms"
    assert index.classify(query).scores == pytest.approx(before, abs=0.02)


def test_a_removal_takes_back_a_correction(index):
    text = "w0x1 w0x2 w1x3 w0x4"
    assert index.classify(text).label == "a"
    index.add(text, "b", id="n", fit=False)
    assert index.classify(text).label == "b"
    index.remove("n", fit=False)
    assert index.classify(text).label == "a"


def test_the_words_of_a_removed_document_are_unknown_before_any_refit():
    with help_desk() as index:
        index.remove("shipping-1", fit=False)
        assert {index.classify("courier", method=method).reason for method in METHODS} == {"no_known_terms"}


def test_a_relabel_moves_the_model(index):
    document = index.get("d0-0")
    index.relabel(document.id, "d", fit=False)
    assert index.classify(document.text).label == "d"
    index.relabel(document.id, "a", fit=False)
    assert index.classify(document.text).label == "a"


def test_corrections_count_and_spare_clear_texts(large):
    vague, clear = (topic_documents(LABELS, 50, own_words=own, seed=own) for own in (2, 7))

    def mistaken(documents):
        answers = index.classify_many(one.text for one in documents)
        return [one for one, answer in zip(documents, answers, strict=True) if answer.label != one.label]

    with large.copy() as index:
        mistakes, mended = mistaken(vague)[::3][:20], 0
        for document in mistakes:
            index.add(document.text, document.label)
            mended += not mistaken([document])
        assert len(mistakes) == 20
        assert mended >= 18
        assert len(mistaken(clear)) <= 2


def test_a_renamed_label_keeps_its_weights_and_a_reborn_one_does_not(index):
    before = index.classify("w0x1 w0x2").scores
    index.rename_label("a", "z", fit=False)
    assert index.classify("w0x1 w0x2").scores == {label.replace("a", "z"): before[label] for label in before}
    index.drop_label("z", fit=False)
    index.add(NOVEL, "z", fit=False)
    assert index.classify("w0x1 w0x2").scores["z"] < 0 < before["a"]


def test_multi_label_edits_count_at_once():
    with index_of(multi_label_documents(LABELS, 100), multi_label=True, fit=True) as index:
        index.add(NOVEL, ["b", "new"], id="n", fit=False)
        assert set(index.classify(NOVEL).labels) == {"b", "new"}
        index.relabel("n", ["c"], fit=False)
        assert index.classify(NOVEL).labels == ("c",)


def test_a_fit_is_due_when_a_tenth_has_changed(index):
    index.add_many(topic_documents(LABELS, 25), fit=False)
    index.add_many(topic_documents(LABELS, 1, seed=1), fit=False)
    index.remove("d0-0", "d0-1", "d0-2", fit=False)
    index.relabel("d0-3", "b", fit=False)
    index.relabel("d0-3", "b", fit=False)
    index.add(NOVEL, "a", id="d0-4", replace=True, fit=False)
    assert not index.info().fit_due
    index.relabel("d0-5", "b", fit=False)
    assert index.info().fit_due
    index.add("any single write refits a small index", "a")
    assert not index.info().fit_due


def test_an_index_without_a_fit_is_due_one_unless_it_is_empty():
    with Index(":memory:") as index:
        assert (index.info().fitted, index.info().fit_due) == (False, False)
        index.add(NOVEL, "a", fit=False)
        assert (index.info().fitted, index.info().fit_due) == (False, True)


def test_the_fit_of_a_transaction_runs_once_after_it():
    stages = []
    with Index(":memory:", progress=lambda stage, done, total: stages.append(stage)) as index:
        with index.transaction():
            index.add_many(topic_documents(LABELS, 2))
            with index.transaction():
                index.add(NOVEL, "a")
            assert "Fitting" not in stages
        assert stages.count("Extracting features") == 1
        assert not index.info().fit_due


@pytest.fixture(scope="module")
def overdue(large):
    with large.copy() as index:
        index.add_many(topic_documents(LABELS, 130, seed=2), fit=False)
        assert index.info().fit_due
        yield index


@pytest.mark.parametrize(
    ("write", "refits"),
    [
        pytest.param(lambda index: index.add(NOVEL, "a"), False, id="add"),
        pytest.param(lambda index: index.add(NOVEL, "a", id="d0-0", replace=True), False, id="replace"),
        pytest.param(lambda index: index.relabel("d0-0", "b"), False, id="relabel"),
        pytest.param(lambda index: index.remove("d0-0"), False, id="remove"),
        pytest.param(lambda index: index.add_many([(NOVEL, "a")] * 2, fit=False), False, id="no fit"),
        pytest.param(lambda index: index.add_many([(NOVEL, "a")] * 2), True, id="add_many"),
        pytest.param(lambda index: index.remove("d0-0", "d0-1"), True, id="remove several"),
    ],
)
def test_from_a_thousand_documents_only_bulk_writes_refit(overdue, write, refits):
    with overdue.copy() as index:
        write(index)
        assert index.info().fit_due != refits


def test_a_correction_of_two_copies_is_still_a_single_write(overdue):
    with overdue.copy() as index:
        index.add_many([(NOVEL, "a")] * 2, fit=False)
        index.add(NOVEL, "b")
        assert index.info().fit_due


def test_one_query_or_one_edit_never_imports_numba(large, tmp_path):
    large.copy(tmp_path / "a.db").close()
    program = f"""if True:
        import sys
        from textcat_index import Index
        with Index(sys.argv[1]) as index:
            for method in {METHODS}:
                assert index.classify("w0x1 w0x2 é", method=method, explain=True).label == "a"
            index.search("w0x1")
            index.add("w0x1 w0x2 zebra", "new", id="n")
            index.relabel("n", "b")
            index.remove("n")
        print(*{{"numba", "nltk", "sqlite_utils"}} & set(sys.modules))
    """
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "a.db"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, "", "")


def fit_while(path, edit):
    """Fit, and have another writer that will not wait make its edits while the fit computes."""
    pending = [edit]

    def progress(stage, done, total):
        if stage == "Fitting" and pending:
            with Index(path, timeout=0) as other:
                pending.pop()(other)

    index = Index(path, progress=progress)
    index.fit()
    assert not pending
    return index


def test_a_fit_locks_no_writer_out_and_catches_up(index, tmp_path):
    index.add_many([("walrus narwhal", "a", "moved"), ("heron egret", "doomed", "removed")], fit=False)
    index.add("otter stoat", "a", id="replaced", fit=False)
    index.copy(tmp_path / "a.db").close()

    def edit(other):
        other.add(NOVEL, "new", fit=False)
        other.relabel("moved", "c", fit=False)
        other.remove("removed", fit=False)
        other.add("badger marten", "d", id="replaced", replace=True, fit=False)
        other.rename_label("b", "renamed", fit=False)

    with fit_while(tmp_path / "a.db", edit) as fitted:
        texts = [NOVEL, "walrus narwhal", "heron egret", "badger marten", "otter stoat", "w1x1 w1x2 w1x3"]
        assert [one.label for one in fitted.classify_many(texts)] == ["new", "c", None, "d", None, "renamed"]
        assert not fitted.info().fit_due
        fitted.check()


@pytest.mark.parametrize(
    ("edit", "due"),
    [
        pytest.param(
            lambda other: other.remove([one.id for one in other.documents()], fit=False), True, id="emptied"
        ),
        pytest.param(lambda other: other.add_many(topic_documents("xy", 300), fit=False), True, id="flooded"),
        pytest.param(lambda other: other.optimize(), False, id="optimized"),
    ],
)
def test_a_fit_survives_an_upheaval_meanwhile(tmp_path, edit, due):
    help_desk(tmp_path / "a.db", fit=False).close()
    with fit_while(tmp_path / "a.db", edit) as fitted:
        assert fitted.info().fit_due == due
        assert set(fitted.classify(QUERIES[0]).scores) == set(fitted.labels())
        fitted.check()
