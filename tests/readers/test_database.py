import sqlite3
from contextlib import closing

import pytest
from support.sources import TICKETS, pairs

from textcat_index.errors import InputError, TextcatError, UsageError
from textcat_index.readers import read_documents, read_queries


def database(path, script=""):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute('create table "my ""tickets""" (body, category, photo default x\'ff00\')')
        connection.executemany('insert into "my ""tickets""" (body, category) values (?, ?)', TICKETS)
        connection.executescript(script)
    return path


def test_the_only_table_is_read(tmp_path):
    assert pairs(database(tmp_path / "a #1?.db")) == TICKETS


def test_one_of_several_tables_or_a_query(tmp_path):
    path = database(tmp_path / "t.db", "create view other as select 'x' as text, 1.0 as label")
    with pytest.raises(InputError, match="--table with one of 'my \"tickets\"', 'other'"):
        pairs(path)
    assert pairs(path, table='my "tickets"') == TICKETS
    assert pairs(path, table="OTHER") == [("x", "1")]
    assert pairs(path, query="select text, 'b' as label from other") == [("x", "b")]
    with pytest.raises(InputError, match="row 1 has no label"):
        pairs(path, query="select text, null as label from other")


@pytest.mark.parametrize(
    "query", ['delete from "my ""tickets"""', "vacuum into '{}'", "attach '{}' as x", "select nope", "\0"]
)
def test_a_query_changes_and_creates_nothing(tmp_path, query):
    path = database(tmp_path / "t.db")
    before = path.read_bytes()
    with pytest.raises(TextcatError):
        pairs(path, query=query.format(tmp_path / "new.db"))
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_query_is_only_for_a_database(file):
    with pytest.raises(UsageError, match="--query is for an SQLite file"):
        pairs(file("t.csv", "text,label\n"), query="select 1")


@pytest.mark.parametrize("read", [read_documents, read_queries])
@pytest.mark.parametrize("option", ["table", "query"])
def test_a_table_or_query_that_is_no_string_is_wrong_usage(file, read, option):
    with pytest.raises(UsageError, match=f"--{option} takes a string, not 5"):
        read(file("t.db", b"SQLite format 3\0"), **{option: 5})
