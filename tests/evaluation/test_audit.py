import pytest
from support.topics import index_of, multi_label_documents, topic_documents

from textcat_index import Document, UsageError

LABELS = ["a", "b", "c", "d"]


def test_changed_labels_come_first_and_relabelling_clears_them():
    documents = topic_documents(LABELS, 40, own_words=8)
    changed = {d.id: d.label for d in documents[::20]}
    with index_of(documents) as index:
        for id, label in changed.items():
            index.relabel(id, LABELS[LABELS.index(label) - 1], fit=False)
        suspects = index.audit(limit=len(changed))
        assert {suspect.id: suspect.suggested for suspect in suspects} == changed
        scores = [suspect.score for suspect in suspects]
        assert scores == sorted(scores, reverse=True) and 0 < scores[-1] <= scores[0] <= 1
        for suspect in suspects:
            assert (suspect.text, suspect.label) == (index.get(suspect.id).text, index.get(suspect.id).label)
            index.relabel(suspect.id, suspect.suggested, fit=False)
        assert index.audit() == []


def test_copies_with_the_same_wrong_label_do_not_vouch_for_each_other():
    copies = [Document("w0x1 w0x2 w0x3 w0x4 mine alone", "b", id=f"copy{n}") for n in range(6)]
    with index_of(topic_documents(LABELS, 20, own_words=8) + copies) as index:
        assert {(s.id, s.suggested) for s in index.audit(limit=6)} == {(copy.id, "a") for copy in copies}


@pytest.mark.parametrize(("right", "wrong"), [("1", "2"), ("2", "1")])
def test_a_text_under_two_labels_is_settled_by_the_model(right, wrong):
    copies = [Document("w2x1 w2x2 w2x3", "c", id=right), Document("W2x1, w2x2 w2x3!", "a", id=wrong)]
    with index_of(topic_documents(LABELS, 20, own_words=8) + copies) as index:
        [suspect] = index.audit()
    assert (suspect.id, suspect.label, suspect.suggested, suspect.conflicts) == (wrong, "a", "c", (right,))


def test_copies_outvote_the_model_and_need_none(caplog):
    copies = [Document("w0x1 w0x2", label, id=str(n)) for n, label in enumerate("bbbaa")]
    for others in (topic_documents(LABELS, 20, own_words=8), []):
        with index_of(others + copies) as index:
            assert [(s.id, s.suggested, s.score) for s in index.audit()] == [("3", "b", 1), ("4", "b", 1)]
            assert len(index.audit(limit=1)) == 1
    assert "2 documents disagree" in caplog.text


def test_a_mistyped_label_of_one_document_is_found():
    with index_of(
        [*topic_documents(LABELS, 20, own_words=8), Document("w1x1 w1x2 w1x3", "bb", id="typo")]
    ) as index:
        assert [(suspect.id, suspect.suggested) for suspect in index.audit()] == [("typo", "b")]


def test_multi_label_suspects_may_lack_a_label_or_have_one_too_many():
    first, second = "w0x1 w0x2 w0x3 w0x4 w0x5", "w1x1 w1x2 w1x3 w1x4 w1x5"
    odd = [
        Document("w0x6 w1x6 w0x7 w1x7 w0x8 w1x8 w0x9 w1x9 w0x10 w1x10", ["a"], id="lacking"),
        Document(first, ["a", "d"], id="extra"),
        Document(second, ["c"], id="swapped"),
    ]
    with index_of(multi_label_documents(LABELS, 300) + odd, multi_label=True) as index:
        found = {s.id: (s.label, s.suggested, s.suggested_labels) for s in index.audit(limit=10)}
    assert found["lacking"] == (None, "b", ("a", "b"))
    assert found["extra"] == ("d", None, ("a",))
    assert found["swapped"] == ("c", "b", ("b",))


@pytest.mark.parametrize("documents", [[], [("one", "a")], [("red apple", "a"), ("red pear", "b")]])
def test_too_little_to_judge_by_gives_no_suspects(documents):
    with index_of(documents) as index:
        assert index.audit() == []


def test_the_limit_must_be_positive():
    with index_of([]) as index, pytest.raises(UsageError, match="limit"):
        index.audit(limit=0)
