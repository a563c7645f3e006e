"""Eight threads sharing one index, four other processes writing, and a refit running: is any write lost?

python -m benchmarks.concurrency DATA
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing.synchronize import Barrier
from pathlib import Path

from benchmarks import corpora
from textcat_index import Document, Index

THREADS = 8
PROCESSES = 4
METHODS = ("linear", "centroid", "knn", "knnfp", "bayes")
_START_SECONDS = 120

# Lets all the workers begin together, however long each took to start.
_start: Barrier


@dataclass
class Ledger:
    """What a worker was told is done, and the documents that it therefore expects to find."""

    done: Counter[str] = field(default_factory=Counter)
    held: dict[str, Document] = field(default_factory=dict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds NAME/train.jsonl.gz")
    parser.add_argument("--corpus", default="banking77", choices=corpora.RAW_TEXT)
    parser.add_argument("--seconds", type=float, default=60, help="how long the workers run (60)")
    arguments = parser.parse_args()

    documents = corpora.load(arguments.data, arguments.corpus, "train").documents()
    with tempfile.TemporaryDirectory() as folder, Index(Path(folder) / "shared.db") as index:
        index.add_many(documents)
        ledgers = run(index, documents, arguments.seconds)
        expected = {one.id: one for one in documents} | {
            id: one for ledger in ledgers for id, one in ledger.held.items()
        }
        found = {one.id: one for one in index.documents()}
        wrong = sum(expected.get(id) != found.get(id) for id in expected.keys() | found.keys())
        index.check()
    for name, count in sorted(sum((ledger.done for ledger in ledgers), Counter[str]()).items()):
        print(f"{name}: {count:,}")
    print(f"fewest operations by one worker: {min(ledger.done.total() for ledger in ledgers[1:]):,}")
    print(f"lost or stray writes: {wrong:,}")
    print("check passes")
    raise SystemExit(wrong > 0)


def run(index: Index, documents: list[Document], seconds: float) -> list[Ledger]:
    """The refitter's ledger, then the others'. A worker's error is raised here."""
    context = multiprocessing.get_context("spawn")
    start = context.Barrier(THREADS + PROCESSES + 1)
    _keep_barrier(start)
    with (
        ProcessPoolExecutor(PROCESSES, context, _keep_barrier, (start,)) as processes,
        ThreadPoolExecutor(THREADS + 1) as threads,
    ):
        work = [threads.submit(refit, index, seconds)]
        # An index pickles as its path, so each process opens the file for itself.
        for pool, name, workers, query_share in (
            (processes, "process", PROCESSES, 0.0),
            (threads, "thread", THREADS, 0.6),
        ):
            work += [
                pool.submit(operate, index, documents, f"{name}{number}", seconds, query_share)
                for number in range(workers)
            ]
        return [future.result() for future in work]


def _keep_barrier(barrier: Barrier) -> None:
    global _start
    _start = barrier


def _deadline(seconds: float) -> float:
    _start.wait(_START_SECONDS)
    return time.monotonic() + seconds


def refit(index: Index, seconds: float) -> Ledger:
    ledger, deadline = Ledger(), _deadline(seconds)
    while time.monotonic() < deadline:
        index.fit()
        ledger.done["fits"] += 1
    return ledger


def operate(index: Index, documents: list[Document], name: str, seconds: float, query_share: float) -> Ledger:
    """Ask and edit at random. A worker edits only documents of its own, so it knows how they must end."""
    draw, ledger, deadline = random.Random(name), Ledger(), _deadline(seconds)
    while time.monotonic() < deadline:
        sample = draw.choice(documents)
        if draw.random() < query_share:
            if index.classify(sample.text, method=draw.choice(METHODS)).reason == "empty_index":
                raise AssertionError("A reader saw an empty index.")
            ledger.done["queries"] += 1
            continue
        action = draw.choice(["adds", "adds", "relabels", "removals"]) if ledger.held else "adds"
        id = f"{name}-{ledger.done['adds']}" if action == "adds" else draw.choice(list(ledger.held))
        if action == "adds":
            index.add(sample.text, sample.labels, id=id, fit=False)
            ledger.held[id] = Document(sample.text, sample.labels, id)
        elif action == "relabels":
            index.relabel(id, sample.labels, fit=False)
            ledger.held[id] = Document(ledger.held[id].text, sample.labels, id)
        else:
            index.remove(id, fit=False)
            del ledger.held[id]
        ledger.done[action] += 1
    return ledger


if __name__ == "__main__":
    main()
