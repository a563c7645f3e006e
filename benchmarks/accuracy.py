"""How often the default method is right, beside its peers: `python -m benchmarks.accuracy DATA`."""

import argparse
import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks import peers
from benchmarks.corpora import OUT_OF_SCOPE, RAW_TEXT, Split, load
from textcat_index import Index, Prediction

CALIBRATION_BINS = 10
EXAMPLES_A_CLASS = (2, 5, 20)
DRAWS = 3
# Two classes are tested on few texts, so they take more draws for the same precision.
TWO_CLASS_DRAWS = 10

Figures = dict[str, float]


def raw_text(data: Path, with_peers: bool) -> None:
    rows = {}
    for name in RAW_TEXT:
        train, test = load(data, name, "train"), load(data, name, "test")
        predictions = classify(train, test)
        row = {"ours": accuracy([prediction.label for prediction in predictions], test)}
        if with_peers:
            row["plain"] = peer_accuracy(peers.plain(), train, test)
            row["tuned"] = peer_accuracy(peers.tuned(), train, test)
            fasttexts = (peers.FastText(**settings) for settings in peers.FASTTEXT_SETTINGS)
            row["fastText"] = max(peer_accuracy(peer, train, test) for peer in fasttexts)
        rows[name] = row | {"our calibration error": 100 * calibration_error(predictions, test)}
    show("Raw text, percent", with_mean(rows))


def languages(data: Path, with_peers: bool) -> None:
    def measure(train: Split, test: Split, characters: Pipeline) -> Figures:
        row = {"ours": our_accuracy(train, test)}
        if with_peers:
            row["plain"] = peer_accuracy(peers.plain(), train, test)
            row["character n-grams"] = peer_accuracy(characters, train, test)
        return row

    chinese = load(data, "thucnews", "train"), load(data, "thucnews", "test")
    show("Chinese headlines, percent", {"thucnews": measure(*chinese, peers.characters("char", 2))})
    train, test = load(data, "sib200", "train"), load(data, "sib200", "test")
    rows = {
        code: measure(train.in_language(code), test.in_language(code), peers.characters("char_wb", 4))
        for code in sorted(set(train.languages))
    }
    show("sib200, an index for each language, percent", with_mean(rows))


def multi_label(data: Path, with_peers: bool) -> None:
    train, test = load(data, "reuters21578", "train"), load(data, "reuters21578", "test")
    binarizer = MultiLabelBinarizer().fit(train.label_sets)
    predictions = classify(train, test, multi_label=True)
    answers = {"ours": binarizer.transform([prediction.labels for prediction in predictions])}
    if with_peers:
        plain = peers.plain()
        peer = make_pipeline(plain[0], OneVsRestClassifier(plain[1]))
        margins = peer.fit(train.texts, binarizer.transform(train.label_sets)).decision_function(test.texts)
        answers["plain"] = margins > 0
        best = margins == margins.max(axis=1, keepdims=True)
        answers["plain, the best label and all above -0.2"] = best | (margins > -0.2)
    truth = binarizer.transform(test.label_sets)
    rows = {
        f"{mean} F1": {
            name: f1_score(truth, chosen, average=mean, zero_division=0) for name, chosen in answers.items()
        }
        for mean in ("micro", "macro")
    }
    show("reuters21578, several labels", rows, digits=3)


def out_of_scope(data: Path, with_peers: bool) -> None:
    train, test = load(data, "clinc150", "train"), load(data, "clinc150", "test", out_of_scope=True)
    in_scope = [label != OUT_OF_SCOPE for label in test.labels]
    row = {"ours": roc_auc_score(in_scope, confidences(classify(train, test)))}
    if with_peers:
        margins = peers.plain().fit(train.texts, train.labels).decision_function(test.texts)
        row["plain, its best margin"] = roc_auc_score(in_scope, margins.max(axis=1))
    show("Telling queries in scope from the others, AUROC", {"clinc150": row}, digits=3)


def small(data: Path, with_peers: bool) -> None:
    def measure(draws: list[tuple[Split, Split]]) -> Figures:
        row = {"ours": float(np.mean([our_accuracy(*draw) for draw in draws]))}
        if with_peers:
            row["plain"] = float(np.mean([peer_accuracy(peers.plain(), *draw) for draw in draws]))
        return row

    corpora = {name: (load(data, name, "train"), load(data, name, "test")) for name in RAW_TEXT}
    for title, classes, draws in (("All classes", None, DRAWS), ("Two classes", 2, TWO_CLASS_DRAWS)):
        for examples in EXAMPLES_A_CLASS:
            rows = {
                name: measure([sample(*splits, examples, classes, seed) for seed in range(draws)])
                for name, splits in corpora.items()
            }
            show(f"{title}, {examples} examples of each, mean of {draws} draws, percent", with_mean(rows))


def sample(train: Split, test: Split, examples: int, classes: int | None, seed: int) -> tuple[Split, Split]:
    """Up to `examples` training documents from each of some classes, and those classes' test documents."""
    generator = random.Random(seed)
    members: dict[str, list[int]] = {label: [] for label in sorted(set(train.labels))}
    for row, label in enumerate(train.labels):
        members[label].append(row)
    labels = generator.sample(list(members), classes or len(members))
    rows = [
        row for label in labels for row in generator.sample(members[label], len(members[label]))[:examples]
    ]
    return train.take(rows), test.take(row for row, label in enumerate(test.labels) if label in labels)


def classify(train: Split, test: Split, *, multi_label: bool = False) -> list[Prediction]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Index(Path(folder) / "index.db", multi_label=multi_label) as index,
    ):
        index.add_many(train.documents())
        return list(index.classify_many(test.texts, top=1))


def accuracy(labels: Sequence[str | None], test: Split) -> float:
    """No answer counts as a wrong one."""
    return 100 * float(np.mean([given == true for given, true in zip(labels, test.labels, strict=True)]))


def our_accuracy(train: Split, test: Split) -> float:
    return accuracy([prediction.label for prediction in classify(train, test)], test)


def peer_accuracy(peer: Pipeline | peers.FastText, train: Split, test: Split) -> float:
    return accuracy(peer.fit(train.texts, train.labels).predict(test.texts), test)


def confidences(predictions: Sequence[Prediction]) -> list[float]:
    return [prediction.confidence or 0.0 for prediction in predictions]


def calibration_error(predictions: Sequence[Prediction], test: Split) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their sizes."""
    confidence = np.array(confidences(predictions))
    right = np.array([given.label == true for given, true in zip(predictions, test.labels, strict=True)])
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(test))


def with_mean(rows: dict[str, Figures]) -> dict[str, Figures]:
    columns = next(iter(rows.values()))
    return rows | {"mean": {name: float(np.mean([row[name] for row in rows.values()])) for name in columns}}


def show(title: str, rows: dict[str, Figures], digits: int = 1) -> None:
    """Print a Markdown table."""
    columns = list(next(iter(rows.values())))
    lines = [f"{title}\n", "| | " + " | ".join(columns) + " |", "|---" + "|--:" * len(columns) + "|"]
    for name, row in rows.items():
        lines.append(f"| {name} | " + " | ".join(f"{row[column]:.{digits}f}" for column in columns) + " |")
    print(*lines, "", sep="\n", flush=True)


PARTS: dict[str, Callable[[Path, bool], None]] = {
    "raw-text": raw_text,
    "languages": languages,
    "multi-label": multi_label,
    "out-of-scope": out_of_scope,
    "small": small,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of NAME/SPLIT.jsonl.gz files")
    parser.add_argument("--part", action="append", choices=PARTS, help="run this part only; may be repeated")
    parser.add_argument("--no-peers", action="store_true", help="measure textcat-index alone")
    arguments = parser.parse_args()
    for part in arguments.part or PARTS:
        PARTS[part](arguments.data, not arguments.no_peers)


if __name__ == "__main__":
    main()
