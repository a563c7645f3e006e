import sqlite3
from contextlib import closing

import pytest
import sqlite_utils
from support.tickets import LABELS, NEW_LABELS, NEW_TEXTS, TEXTS

from textcat_index import Index, NotFittedError, UsageError


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "tickets.db") as index:
        index.add_many(zip(TEXTS, LABELS, strict=True))
        yield index


@pytest.fixture
def connection():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


def answer(connection, value):
    return connection.execute("SELECT textcat_label(?1), textcat_confidence(?1)", [value]).fetchone()


@pytest.mark.parametrize("file", ["app.db", "tickets.db"], ids=["another file", "the index's own file"])
def test_one_update_labels_a_table(index, file, tmp_path):
    with closing(sqlite3.connect(tmp_path / file)) as connection:
        index.register(connection)
        with connection:
            connection.execute("CREATE TABLE inbox (body, label, confidence)")
            connection.executemany("INSERT INTO inbox (body) VALUES (?)", zip([*NEW_TEXTS, None]))
            connection.execute(
                "UPDATE inbox SET label = textcat_label(body), confidence = textcat_confidence(body)"
            )
        index.optimize()
        index.check()
        labels, confidences = zip(*connection.execute("SELECT label, confidence FROM inbox"), strict=True)
    assert labels == (*NEW_LABELS, None)
    assert confidences == pytest.approx([*(one.confidence for one in index.classify_many(NEW_TEXTS)), None])


def test_a_sqlite_utils_database(index):
    with closing(sqlite_utils.Database(memory=True)) as database:
        database["inbox"].insert_all({"body": text} for text in NEW_TEXTS)
        index.register(database)
        rows = database.query("SELECT textcat_label(body) AS label FROM inbox")
        assert [row["label"] for row in rows] == NEW_LABELS


@pytest.mark.parametrize("value", [None, "", "zzqqj", b"\xff\xfe", 123456.5])
def test_null_and_no_answer_give_null(index, connection, value):
    index.register(connection)
    assert answer(connection, value) == (None, None)


def test_blobs_and_numbers_are_read_as_text(index, connection):
    index.register(connection)
    assert answer(connection, NEW_TEXTS[0].encode()) == answer(connection, NEW_TEXTS[0])
    assert answer(connection, 500)[0] == "bug"


def test_an_edit_counts_in_the_next_statement_and_labels_stay_text(index, connection):
    index.register(connection, method="knn", k=1)
    assert answer(connection, "zzqqj") == (None, None)
    index.add("zzqqj", "'; DROP TABLE inbox; --")
    assert answer(connection, "zzqqj") == ("'; DROP TABLE inbox; --", None)


def test_a_minimum_confidence_withholds_only_the_label(index, connection):
    index.register(connection, min_confidence=1)
    assert answer(connection, "my order") == (None, index.classify("my order").confidence)


def test_a_schema_cannot_depend_on_answers_that_change(index, connection):
    index.register(connection)
    with pytest.raises(sqlite3.OperationalError, match="non-deterministic"):
        connection.execute("CREATE TABLE inbox (body, label AS (textcat_label(body)))")


def test_certain_failures_come_at_registration(connection):
    with Index(":memory:") as index:
        index.add("a text", "a label", fit=False)
        with pytest.raises(UsageError, match="sqlite3 or sqlite-utils"):
            index.register("app.db")
        with pytest.raises(UsageError, match="takes no k"):
            index.register(connection, k=3)
        with pytest.raises(NotFittedError):
            index.register(connection)
