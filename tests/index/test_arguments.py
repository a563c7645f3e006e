"""Arguments that are right in an unusual way, or wrong in an easy one."""

import os
from enum import Enum
from types import MappingProxyType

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
