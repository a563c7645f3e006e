"""How many of the audit's top suspects are labels that were changed at random, beside scikit-learn's margins.

python -m benchmarks.audit DATA
"""

import argparse
import random
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks import corpora, peers
from benchmarks.in_memory import print_table
from textcat_index import Document, Index


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds NAME/train.jsonl.gz")
    parser.add_argument("--corpus", default="banking77", choices=corpora.RAW_TEXT)
    parser.add_argument("--changes", type=int, default=500, help="how many labels to change (500)")
    parser.add_argument("--draws", type=int, default=3, help="how many times to draw the changes (3)")
    arguments = parser.parse_args()

    train = corpora.load(arguments.data, arguments.corpus, "train")
    draws = [measure(train, arguments.changes, seed) for seed in range(arguments.draws)]
    rows = dict(enumerate(draws)) | {"mean": tuple(map(fmean, zip(*draws, strict=True)))}
    print_table(
        [
            "draw",
            f"changed, of the top {arguments.changes}",
            "of those, suggestion right",
            "scikit-learn's top",
        ],
        ([str(name), *(f"{share:.1%}" for share in shares)] for name, shares in rows.items()),
    )


def measure(train: corpora.Split, changes: int, seed: int) -> tuple[float, float, float]:
    draw, labels, classes = random.Random(seed), list(train.labels), sorted(set(train.labels))
    original = {}
    for row in draw.sample(range(len(train)), changes):
        original[train.ids[row]] = labels[row]
        labels[row] = draw.choice([label for label in classes if label != labels[row]])

    with Index(":memory:") as index:
        index.add_many(map(Document, train.texts, labels, train.ids), fit=False)
        found = [suspect for suspect in index.audit(limit=changes) if suspect.id in original]
    restored = fmean(suspect.suggested == original[suspect.id] for suspect in found)
    peer = fmean(train.ids[row] in original for row in peer_suspects(train.texts, labels)[:changes])
    return len(found) / changes, restored, peer


def peer_suspects(texts: list[str], labels: list[str]) -> np.ndarray:
    """Rows by how far the plain pipeline, in five folds, puts the best other label above the given one."""
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    margins = cross_val_predict(peers.plain(), texts, labels, cv=folds, method="decision_function")
    given = np.arange(len(labels)), np.unique(labels, return_inverse=True)[1]
    own = margins[given]
    margins[given] = -np.inf
    return np.argsort(own - margins.max(axis=1))


if __name__ == "__main__":
    main()
