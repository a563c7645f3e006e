"""Edits to the linear model are buffered, folded and cached; no answer may depend on when."""

import pytest
from support import thresholds
from support.random_edits import RandomEdits
from support.samples import assert_same_answers

from textcat_index import Index


def stepped(path, multi_label):
    """Linear scores after each of some edits, on which a long-lived reader and a new one agree."""
    edits, answers = RandomEdits(path, 30, multi_label=multi_label), []
    for _ in range(4):
        edits.add_many()
    edits.index.fit()
    with Index(path) as watcher:
        for _ in range(14):
            edits.step()
            queries = [edits.query(), edits.query()]
            with Index(path) as newcomer:
                assert_same_answers(watcher, newcomer, queries[:1], ["linear"])
                assert_same_answers(edits.index, newcomer, queries[1:], ["linear"])
            answers.append(watcher.classify(queries[0]).scores)
            # A large batch reads the whole model instead of its own rows.
            assert next(watcher.classify_many(queries * 40)).scores == pytest.approx(answers[-1], abs=1e-5)
    edits.index.close()
    return answers


@pytest.mark.parametrize("multi_label", [False, True], ids=["single", "multi"])
def test_folding_often_or_never_gives_the_same_scores(tmp_path, monkeypatch, multi_label):
    never = stepped(tmp_path / "never.db", multi_label)
    thresholds.lower(
        monkeypatch, {name: size for name, size in thresholds.SMALL.items() if "linear." in name}
    )
    # Folding rounds the weights to 16 bits.
    assert stepped(tmp_path / "often.db", multi_label) == [pytest.approx(one, abs=0.01) for one in never]
