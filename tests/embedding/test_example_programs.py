"""The programs in examples/. The everyday use of the mail filter is run from docs/embedding.md."""

import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from support.pages import SHELL_ENVIRONMENT
from support.tickets import EXAMPLES, LABELS, NEW_LABELS, NEW_TEXTS, TEXTS

from textcat_index import Index


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("examples") / "tickets.db") as index:
        index.add_many(zip(TEXTS, LABELS, strict=True))
        yield index


@pytest.fixture(scope="module")
def post(index):
    command = [sys.executable, EXAMPLES / "route_tickets.py", index.path, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:

        def post(path, body):
            with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
                connection.request("POST", path, body if isinstance(body, bytes) else json.dumps(body))
                response = connection.getresponse()
                return response.status, json.load(response)

        try:
            port = int(server.stdout.readline().removeprefix("Listening on http://127.0.0.1:"))
            yield post
        finally:
            server.terminate()


def test_the_router_learns_while_it_routes(post, index):
    def queue(text):
        return post("/route", {"text": text})[1]["queue"]

    novel = [f"zzqqj{number} qqzzv{number}" for number in range(4)]
    assert queue(novel[0]) == "triage"
    with ThreadPoolExecutor(8) as pool:
        corrections = pool.map(lambda text: post("/correct", {"text": text, "queue": "jobs"}), novel)
        assert list(pool.map(queue, NEW_TEXTS * 4)) == NEW_LABELS * 4
    assert [index.get(reply["id"]).text for _, reply in corrections] == novel
    assert queue(novel[0]) == "jobs"
    index.check()


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/route", b"{", 400),
        ("/route", [], 400),
        ("/route", {"text": 7}, 400),
        ("/correct", {"text": "no queue"}, 400),
        ("/correct", {"text": "an empty queue", "queue": ""}, 400),
        ("/elsewhere", b"", 404),
    ],
)
def test_the_router_explains_a_bad_request(post, path, body, status):
    got, reply = post(path, body)
    assert got == status
    assert reply["error"]


def test_the_mail_filter_delivers_even_without_an_index(tmp_path):
    message = (EXAMPLES / "mail" / "prize.eml").read_bytes()
    command = ["sh", EXAMPLES / "filter_mail.sh", tmp_path / "missing.db", tmp_path / "my mail"]
    done = subprocess.run(command, input=message, env=SHELL_ENVIRONMENT, capture_output=True, check=True)
    assert b"no index" in done.stderr
    assert [file.read_bytes() for file in tmp_path.glob("my mail/inbox/*.eml")] == [message]


def test_labelling_a_table_keeps_the_labels_that_it_has(index, tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db", isolation_level=None)) as connection:
        connection.execute("CREATE TABLE inbox (text, label, confidence)")
        rows = [(NEW_TEXTS[0], None), (NEW_TEXTS[1], "kept"), (None, None)]
        connection.executemany("INSERT INTO inbox (text, label) VALUES (?, ?)", rows)
        command = [sys.executable, EXAMPLES / "label_table.py", index.path, tmp_path / "app.db"]
        subprocess.run(command, check=True)
        labelled = connection.execute("SELECT label, confidence > 0.5 FROM inbox").fetchall()
    assert labelled == [("billing", 1), ("kept", None), (None, None)]
