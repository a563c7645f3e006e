"""Arguments that are right in an unusual way, or wrong in an easy one."""

import os
from enum import Enum
from types import MappingProxyType

import pandas as pd
import pytest
from support.samples import sql

from textcat_index import Index, InputError, UsageError, read_documents


def test_a_member_of_an_enum_of_strings_is_its_value():
    class Queue(str, Enum):  # noqa: UP042
        BILLING = "billing"

    with Index(":memory:") as index:
        index.add_many([("charged twice", Queue.BILLING), ("an invoice", "billing")], fit=False)
        assert index.labels() == {"billing": 2}


def test_a_stop_word_of_an_unspaced_script_spares_its_characters():
    with Index(":memory:", stop_words=["大家", "的", "图书馆", "don't"]) as index:
        assert index.tokens("大家的 书 don't") == ["大", "家", "家的", "书"]


def test_a_file_is_read_with_several_labels_for_a_multi_label_index(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nlate and broken,shipping|bug\nbroken,bug\n")
    with Index(":memory:", multi_label=True) as index:
        index.add_many(read_documents(tmp_path / "a.csv"), fit=False)
        assert index.labels() == {"bug": 2, "shipping": 1}


def test_a_mapping_is_one_text_not_many():
    with Index(":memory:") as index, pytest.raises(InputError, match="use classify"):
        index.classify_many(MappingProxyType({"parcel": 1}))


def test_multi_label_is_not_taken_from_a_string():
    with pytest.raises(UsageError, match="True or False"):
        Index(":memory:", multi_label="false")


@pytest.mark.parametrize("progress", [5, True, False, "bar"])
def test_progress_must_be_a_function(tmp_path, progress):
    with pytest.raises(UsageError, match="progress must be a function"):
        Index(tmp_path / "a.db", progress=progress)
    assert not list(tmp_path.iterdir())


def test_abandon_spares_a_file_with_a_table_of_the_users(tmp_path):
    index = Index(tmp_path / "a.db")
    sql(index.path, "CREATE TABLE mine (note)")
    index.abandon()
    assert os.path.exists(index.path)


def test_abandon_leaves_an_empty_file_as_it_found_it(tmp_path):
    (tmp_path / "a.db").touch()
    Index(tmp_path / "a.db").abandon()
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [("a.db", 0)]


@pytest.mark.parametrize("opening", [Index, read_documents])
@pytest.mark.parametrize("path", ["a\ud800.csv", "a\0.csv"], ids=ascii)
def test_a_path_that_no_file_can_have_is_refused(opening, path):
    with pytest.raises(UsageError, match="path"):
        opening(path)


def test_a_file_named_like_a_language_is_read_only_if_given_as_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "en").write_text("parcel")
    with Index(":memory:", stop_words="en") as language, Index(":memory:", stop_words="./en") as file:
        assert (language.tokens("the parcel"), file.tokens("the parcel")) == (["parcel"], ["the"])


def test_a_multi_label_index_of_one_label_has_a_confidence():
    with Index(":memory:", multi_label=True) as index:
        index.add_many([("win a prize", ["spam"]), ("free prize", ["spam"]), ("see you at lunch", [])])
        assert 0.5 < index.classify("a free prize").confidence < 1
        assert index.classify("a free prize", min_confidence=1).reason == "low_confidence"


def test_a_table_is_not_taken_for_its_column_names():
    frame = pd.DataFrame({"text": ["late parcel", "wrong fee"], "label": ["shipping", "billing"]})
    with Index(":memory:") as index:
        with pytest.raises(InputError, match="rows of a DataFrame"):
            index.add_many(frame)
        assert index.add_many(frame.to_numpy()).added == 2
        with pytest.raises(InputError, match="one column"):
            index.classify_many(frame[["text"]])
        with pytest.raises(InputError, match=r"its \.text"):
            list(index.classify_many(index.documents()))
        assert [one.label for one in index.classify_many(frame["text"])] == ["shipping", "billing"]


@pytest.mark.parametrize("text", ["pear fig kiwi", "kiwi pear fig"])
def test_top_terms_that_tie_do_not_depend_on_the_order_of_insertion(text):
    with Index(":memory:") as index:
        index.add_many([(text, "fruit"), ("", "nothing")], fit=False)
        assert [one.top_terms for one in index.describe_labels(top=2)] == [("fig", "kiwi"), ()]
