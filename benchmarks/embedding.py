"""`cross_val_score` of TextcatClassifier beside scikit-learn's pipelines, on the same five folds.

python -m benchmarks.embedding DATA
"""

import argparse
from pathlib import Path

from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks import corpora, peers
from benchmarks.in_memory import print_table
from textcat_index.sklearn import TextcatClassifier


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds NAME/train.jsonl.gz")
    parser.add_argument("--corpus", default="trec6", choices=corpora.RAW_TEXT)
    arguments = parser.parse_args()

    train = corpora.load(arguments.data, arguments.corpus, "train")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    estimators = {"TextcatClassifier()": TextcatClassifier(), "plain": peers.plain(), "tuned": peers.tuned()}
    rows = []
    for name, estimator in estimators.items():
        scores = cross_val_score(estimator, train.texts, train.labels, cv=folds, error_score="raise")
        rows.append([name, *(f"{value:.3f}" for value in (scores.mean(), scores.min(), scores.max()))])
    print_table(["estimator", "mean accuracy", "lowest fold", "highest fold"], rows)


if __name__ == "__main__":
    main()
