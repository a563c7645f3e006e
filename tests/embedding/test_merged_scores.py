"""Building in parts, as the page on embedding describes it."""

import pickle

from support.tickets import IDS, LABELS, TEXTS, assert_same_index

from textcat_index import Index

DOCUMENTS = list(zip(TEXTS, LABELS, IDS, strict=True))


def test_overlapping_shards_from_a_file_and_a_pickle_score_as_one_index(tmp_path):
    with Index(tmp_path / "first.db") as first, Index(":memory:") as second:
        first.add_many(DOCUMENTS[30:], fit=False)
        second.add_many(DOCUMENTS[:40], fit=False)
        sent = pickle.dumps(second)
    with Index(":memory:") as merged, Index(":memory:") as whole, pickle.loads(sent) as received:
        summary = merged.merge(tmp_path / "first.db", received)
        whole.add_many(DOCUMENTS)
        assert (summary.added, summary.unchanged) == (80, 10)
        assert_same_index(merged, whole)
