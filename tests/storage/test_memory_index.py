"""An index in memory has one connection, which threads and forks must not trip over."""

import os
import threading
from contextlib import contextmanager

import pytest
from support.cli import TICKETS

from textcat_index import Index, IndexFileError, read_documents


@contextmanager
def being_queried():
    index, failures, started, stop = Index(":memory:"), [], threading.Event(), threading.Event()
    index.add_many(read_documents(TICKETS), fit=False)

    def query():
        try:
            while not stop.is_set():
                index.classify("Where is my parcel", method="knn")
                started.set()
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=query)
    thread.start()
    started.wait(30)
    try:
        yield index, failures, thread
    finally:
        stop.set()
        thread.join()
        index.close()


def test_closing_under_a_query_is_an_error_there_not_a_crash():
    for _ in range(10):
        with being_queried() as (index, failures, thread):
            index.close()
            thread.join(30)
        assert [(type(error), str(error)) for error in failures] == [(IndexFileError, "The index is closed.")]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_under_a_query_has_the_index():
    with being_queried() as (index, failures, _):
        for _ in range(6):
            if not (child := os.fork()):
                try:
                    os._exit(len(index))
                finally:
                    os._exit(1)
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 80
    assert not failures
