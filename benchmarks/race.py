"""Our time beside each peer's, on the same work of one corpus."""

import pickle
import random
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.model_selection import cross_val_score

from benchmarks import corpora, peers
from benchmarks.search_peers import Bm25s, Fts5
from benchmarks.timing import in_child, load_kernels, median_of, seconds
from textcat_index import Index

_SINGLE_QUERIES = 1000
_SLOW_QUERIES = 100
_ADDS = 300
# Past this many documents, fits run once, and kNN's batch is a sample: scikit-learn's would take an hour.
_LARGE = 100_000
_LARGE_KNN_BATCH = 2000
_UNPICKLE = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).predict([sys.argv[2]])[0])"
_PEERS: dict[str, Callable[[], Any]] = {
    "knn": peers.knn,
    "plain": peers.plain,
    "tuned": peers.tuned,
}


@dataclass(frozen=True, slots=True)
class Lap:
    """`theirs` is None where the peer did not finish; `target` is the highest ratio that we aim for."""

    work: str
    peer: str
    ours: float
    theirs: float | None
    target: float | None = None


class Race:
    def __init__(self, data: Path, corpus: str, folder: Path, *, repeats: int, limit: float) -> None:
        self._train, self._test = (corpora.load(data, corpus, split) for split in ("train", "test"))
        self._test = self._test.take(random.Random(0).sample(range(len(self._test)), len(self._test)))
        self._large = len(self._train) > _LARGE
        self._folder, self._repeats, self._limit = folder, repeats, limit
        self._path = folder / "index.db"
        self._fitted: dict[str, Any] = {}
        self._fit_seconds: dict[str, float | None] = {}

    @property
    def size_ratio(self) -> float:
        return self._path.stat().st_size / sum(len(text.encode()) for text in self._train.texts)

    def laps(self) -> Iterator[Lap]:
        load_kernels()
        yield from self._loading()
        yield from self._single_queries()
        yield from self._batches()
        yield from self._searching()
        yield self._one_add()
        yield self._whole_process()
        if not self._large:
            yield self._cross_validation()

    def _load(self, *, fit: bool) -> float:
        self._path.unlink(missing_ok=True)

        def load() -> None:
            with Index(self._path) as index:
                index.add_many(
                    zip(self._train.texts, self._train.labels, self._train.ids, strict=True), fit=fit
                )

        return seconds(load)

    def _fit_peer(self, name: str, repeats: int) -> float | None:
        # A child process, so that a fit that overruns the limit can be stopped.
        done = in_child(_timed_fits, name, self._train, repeats, limit=self._limit * repeats)
        self._fit_seconds[name], self._fitted[name] = done or (None, None)
        return self._fit_seconds[name]

    def _loading(self) -> Iterator[Lap]:
        repeats = 1 if self._large else self._repeats
        unfitted = statistics.median(self._load(fit=False) for _ in range(repeats))
        yield Lap(
            "load, `--no-fit`", "TF-IDF + kNN fit, in memory", unfitted, self._fit_peer("knn", repeats), 0.6
        )
        fts5 = seconds(lambda: self._fitted.update(fts5=Fts5(self._folder / "fts5.db", self._train.texts)))
        yield Lap("load, `--no-fit`", "FTS5", unfitted, fts5)
        Bm25s(self._train.texts[:100]).search("compile")
        bm25 = seconds(lambda: self._fitted.update(bm25s=Bm25s(self._train.texts)))
        yield Lap("load, `--no-fit`", "bm25s, in memory", unfitted, bm25)

        fitted = statistics.median(self._load(fit=True) for _ in range(repeats))
        plain = self._fit_peer("plain", repeats)
        yield Lap("load and fit", "plain pipeline", fitted, plain, 1.0)
        # The tuned pipeline does all the work of the plain one, and more.
        yield Lap("load and fit", "tuned pipeline", fitted, plain and self._fit_peer("tuned", 1), 0.1)
        self._fitted["tuned"] = None
        fasttext = self._fitted["fasttext"] = peers.FastText(lr=0.5, wordNgrams=1)
        yield Lap(
            "load and fit",
            "fastText",
            fitted,
            seconds(lambda: fasttext.fit(self._train.texts, self._train.labels)),
        )

    def _ours(self, ask: Callable[[Index, str], object], queries: int = _SINGLE_QUERIES) -> float:
        """The median over different texts, on an index that has just been opened."""
        with Index(self._path) as index:
            return median_of(partial(ask, index), self._test.texts[:queries])

    def _theirs(self, name: str, queries: int = _SINGLE_QUERIES) -> float | None:
        peer = self._fitted[name]
        return peer and median_of(lambda text: peer.predict([text]), self._test.texts[:queries])

    def _single_queries(self) -> Iterator[Lap]:
        default = self._ours(Index.classify)
        yield Lap("one default query", "plain pipeline", default, self._theirs("plain"), 1.0)
        yield Lap("one default query", "fastText", default, self._theirs("fasttext"))
        # Worker threads only slow scikit-learn's single queries.
        self._fitted["knn"][-1].set_params(n_jobs=1)
        queries = _SLOW_QUERIES if self._large else _SINGLE_QUERIES
        ours = self._ours(partial(Index.classify, method="knn"), queries)
        yield Lap("one kNN query", "`KNeighborsClassifier`", ours, self._theirs("knn", queries), 0.05)

    def _batches(self) -> Iterator[Lap]:
        def ours(texts: list[str], method: str) -> float:
            def run(_: int) -> None:
                with Index(self._path) as index:
                    list(index.classify_many(texts, method=method))

            return median_of(run, range(self._repeats))

        def theirs(texts: list[str], name: str, repeats: int) -> float | None:
            peer = self._fitted[name]
            return peer and median_of(lambda _: peer.predict(texts), range(repeats))

        texts = self._test.texts
        default = ours(texts, "linear")
        yield Lap("a batch, default", "plain pipeline", default, theirs(texts, "plain", self._repeats), 1.0)
        yield Lap("a batch, default", "fastText", default, theirs(texts, "fasttext", self._repeats))
        texts = texts[:_LARGE_KNN_BATCH] if self._large else texts
        times = []
        for jobs in (1, -1):
            self._fitted["knn"][-1].set_params(n_jobs=jobs)
            times.append(theirs(texts, "knn", 1 if self._large else 3))
        yield Lap("a batch, kNN", "`KNeighborsClassifier`", ours(texts, "knn"), min(filter(None, times)), 0.2)

    def _searching(self) -> Iterator[Lap]:
        texts, ours = self._test.texts[:_SLOW_QUERIES], self._ours(Index.search, _SLOW_QUERIES)
        self._fitted["fts5"].optimize()
        yield Lap("one `search`", "FTS5", ours, median_of(self._fitted["fts5"].search, texts), 0.05)
        yield Lap("one `search`", "bm25s", ours, median_of(self._fitted["bm25s"].search, texts))

    def _one_add(self) -> Lap:
        def add_and_ask(row: int) -> None:
            index.add(self._test.texts[row], self._test.labels[row])
            index.classify(self._test.texts[row])

        with Index(shutil.copy(self._path, self._folder / "edited.db")) as index:
            ours = median_of(add_and_ask, range(_ADDS))
        return Lap(
            "one durable add, then a query", "plain pipeline's refit", ours, self._fit_seconds["plain"], 0.002
        )

    def _whole_process(self) -> Lap:
        def run(command: list[Any], text: str) -> None:
            subprocess.run([*command, text[:10_000].replace("\0", "")], check=True, capture_output=True)

        texts, theirs = self._test.texts[: 3 * self._repeats], None
        if self._fitted["plain"]:
            (self._folder / "plain.pickle").write_bytes(pickle.dumps(self._fitted["plain"]))
            theirs = median_of(
                partial(run, [sys.executable, "-c", _UNPICKLE, self._folder / "plain.pickle"]), texts
            )
        ours = median_of(
            partial(run, [Path(sys.executable).with_name("textcat"), "classify", self._path, "--"]), texts
        )
        return Lap("`textcat classify`, whole process", "unpickling the plain pipeline", ours, theirs, 0.4)

    def _cross_validation(self) -> Lap:
        with Index(self._path) as index:
            ours = seconds(index.evaluate)
        theirs = seconds(
            lambda: cross_val_score(peers.plain(), self._train.texts, self._train.labels, n_jobs=-1)
        )
        return Lap("five-fold evaluation", "`cross_val_score`, plain pipeline", ours, theirs, 1.0)


def _timed_fits(name: str, train: corpora.Split, repeats: int) -> tuple[float, Any]:
    peer = _PEERS[name]()
    return median_of(lambda _: peer.fit(train.texts, train.labels), range(repeats)), peer
