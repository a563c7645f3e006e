"""Reading the public corpora from a data folder laid out as NAME/SPLIT.jsonl.gz."""

import gzip
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from textcat_index.document import Document

RAW_TEXT = ("20ng", "r8", "r52", "ohsumed", "trec6", "banking77", "clinc150")
OUT_OF_SCOPE = "oos"


@dataclass(frozen=True)
class Split:
    """Parallel lists. `languages` holds "" where a corpus does not say."""

    ids: list[str]
    texts: list[str]
    label_sets: list[tuple[str, ...]]
    languages: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def labels(self) -> list[str]:
        """Each document's first label."""
        return [labels[0] for labels in self.label_sets]

    def take(self, numbers: Iterable[int]) -> "Split":
        rows = list(numbers)
        return Split(
            [self.ids[row] for row in rows],
            [self.texts[row] for row in rows],
            [self.label_sets[row] for row in rows],
            [self.languages[row] for row in rows],
        )

    def in_language(self, language: str) -> "Split":
        return self.take(row for row, own in enumerate(self.languages) if own == language)

    def documents(self) -> list[Document]:
        return list(map(Document, self.texts, self.label_sets, self.ids))


def load(data: Path, name: str, split: str, *, out_of_scope: bool = False) -> Split:
    """One split of a corpus. CLINC150's out-of-scope queries are left out unless asked for."""
    path = Path(data) / name / f"{split}.jsonl.gz"
    if not path.is_file():
        raise SystemExit(f"{path} is missing. The data folder must hold NAME/SPLIT.jsonl.gz files.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    if name == "clinc150" and not out_of_scope:
        records = [record for record in records if record["label"] != OUT_OF_SCOPE]
    return Split(
        [str(record["id"]) for record in records],
        [record["text"] for record in records],
        [tuple(record["labels"]) if "labels" in record else (record["label"],) for record in records],
        [record.get("lang", "") for record in records],
    )
