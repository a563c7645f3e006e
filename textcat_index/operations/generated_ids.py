"""Ids for documents that come without one: TEXT-LABELS-OCCURRENCE.

The text's hash comes first, so that the index of ids also finds the copies of a text.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256

import numpy as np

from textcat_index.document import Content, Document
from textcat_index.storage.documents import serialised

_GENERATED = re.compile(r"([0-9a-f]{16}-)[0-9a-f]{8}-\d+")


def text_prefix(content: Content) -> str:
    kind = b"" if isinstance(content, str) else b"\xff"
    return sha256(kind + serialised(content).encode()).hexdigest()[:16] + "-"


def prefix_of(id: str) -> str | None:
    """The part of a generated id that stands for the text; None for an id of the user's."""
    match = _GENERATED.fullmatch(id)
    return match[1] if match else None


def occurrence_of(id: str) -> int:
    return int(id.rpartition("-")[2])


def next_id(id: str) -> str:
    return f"{id.rpartition('-')[0]}-{occurrence_of(id) + 1}"


@lru_cache(maxsize=4096)
def _labels_hash(labels: tuple[str, ...]) -> str:
    return sha256("\0".join(sorted(labels)).encode()).hexdigest()[:8]


class IdMaker:
    """Numbers the repeats within one source, in 8 bytes for each document seen."""

    def __init__(self) -> None:
        self._seen = np.zeros(0, np.uint64)

    def ids(self, documents: Sequence[Document]) -> list[str]:
        if not documents:
            return []
        stems = [text_prefix(one.text) + _labels_hash(one.labels) for one in documents]
        keys = np.array([int(stem[:16], 16) ^ int(stem[17:], 16) for stem in stems], np.uint64)
        earlier = self._seen.searchsorted(keys, "right") - self._seen.searchsorted(keys)
        self._seen = np.sort(np.append(self._seen, np.sort(keys)), kind="stable")
        repeats: Counter[str] = Counter()
        ids = []
        for stem, before in zip(stems, earlier.tolist(), strict=True):
            ids.append(f"{stem}-{before + repeats[stem]}")
            repeats[stem] += 1
        return ids
