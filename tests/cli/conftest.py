import shutil

import pytest
from support.cli import TICKETS, ok, write_records


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def tickets_once(tmp_path_factory):
    path = tmp_path_factory.mktemp("tickets") / "tickets.db"
    ok("add", path, TICKETS)
    return path


@pytest.fixture
def db(tickets_once, in_an_empty_folder):
    """A fitted index of the example tickets."""
    return shutil.copy(tickets_once, "tickets.db")


@pytest.fixture
def multi_db(in_an_empty_folder):
    source = write_records(
        "topics.jsonl",
        {"id": "1", "text": "wheat harvest and wheat exports", "labels": ["grain", "trade"]},
        {"id": "2", "text": "barley harvest", "labels": ["grain"]},
        {"id": "3", "text": "steel exports and tariffs", "labels": ["trade"]},
        {"id": "4", "text": "a quiet day", "labels": []},
    )
    ok("add", "topics.db", source, "--multi-label")
    return "topics.db"
