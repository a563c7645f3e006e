"""The compiled tokeniser for large batches. A test holds it equal to the plain one in `analyzer`."""

from collections import defaultdict
from collections.abc import Callable
from itertools import count

import numpy as np

from textcat_index.analysis.words import ASCII_WORD_BYTES, words
from textcat_index.kernels import kernel
from textcat_index.rows import Array, Rows, offsets_of

_SPACE = 32
_TEXTS_AT_ONCE = 128
_MIX = np.uint64(0x9E3779B97F4A7C15)


def analyse_texts(
    texts: list[str], terms_of_words: Callable[[list[str]], list[str]]
) -> tuple[list[str], Rows, Array, Array]:
    """The fields of an `Analysed`."""
    numbering = _Numbering(sum(map(len, texts)))
    starts = range(0, len(texts), _TEXTS_AT_ONCE)
    sizes = [numbering.add(texts[start : start + _TEXTS_AT_ONCE]) for start in starts]
    positions = defaultdict(count().__next__, {"": -1})
    term_of_word = np.fromiter(map(positions.__getitem__, terms_of_words(numbering.words())), np.int32)
    sequence, offsets = numbering.sequence[: numbering.tokens], offsets_of(np.concatenate(sizes))
    counts = Rows(np.zeros_like(offsets), np.empty_like(sequence), np.empty_like(sequence))
    _count_terms(sequence, offsets, term_of_word, counts.offsets, counts.columns, counts.values)
    return list(positions)[1:], counts.slice(0, len(texts)), sequence[: offsets[-1]], offsets


class _Numbering:
    """Gives each distinct word a number. Texts come a few at a time, to stay in the processor's cache."""

    def __init__(self, characters: int) -> None:
        self.sequence = np.empty(characters // 4, np.int32)
        self.tokens = self._distinct = 0
        # The words, with a space after each, and where each begins.
        self._spelled = np.empty(0, np.uint8)
        self._starts = np.zeros(1, np.int32)
        # Open addressing. A slot holds a word's key, never 0, and its number.
        self._table = np.zeros((1 << 12, 2), np.uint64)

    def add(self, texts: list[str]) -> Array:
        """Append the numbers of the texts' words to `sequence`, and give how many each text has."""
        spaced = [text.encode() if text.isascii() else " ".join(words(text)).encode() for text in texts]
        padded = b" ".join([b"", *spaced, b" " * 8]).translate(ASCII_WORD_BYTES)
        data = np.frombuffer(padded, np.uint8, offset=1)
        eights = np.ndarray(len(data) - 7, "<u8", padded, offset=1, strides=(1,))
        in_word = np.frombuffer(padded, np.uint8) != _SPACE
        edges = (in_word[1:] != in_word[:-1]).nonzero()[0]
        tokens = len(edges) // 2
        self.sequence = _at_least(self.sequence, self.tokens + tokens)
        self._spelled = _at_least(self._spelled, int(self._starts[self._distinct]) + len(data))
        self._starts = _at_least(self._starts, self._distinct + tokens + 1)
        while len(self._table) < 2 * self._distinct + tokens + 1:
            self._table = _doubled(self._table)
        known = self._table, self._spelled, self._starts, self._distinct
        self._distinct = _number_words(data, eights, edges, *known, self.sequence[self.tokens :])
        self.tokens += tokens
        return np.diff(edges.searchsorted(offsets_of([len(text) + 1 for text in spaced])) // 2)

    def words(self) -> list[str]:
        return self._spelled[: self._starts[self._distinct]].tobytes().decode().split(" ")[:-1]


def _at_least(array: Array, size: int) -> Array:
    return array if len(array) >= size else np.concatenate([array, np.empty(size, array.dtype)])


@kernel
def _number_words(
    data: Array,
    eights: Array,
    edges: Array,
    table: Array,
    spelled: Array,
    starts: Array,
    distinct: int,
    numbers: Array,
) -> int:
    """Number the words between each two edges, entering those that are new. Gives the number now known.

    A word of up to eight bytes is its own key. A longer one's is a hash with a first byte of 0.
    """
    mask = len(table) - 1
    for token in range(len(edges) // 2):
        start, size = edges[2 * token], edges[2 * token + 1] - edges[2 * token]
        key = eights[start] & (~np.uint64(0) >> np.uint64(64 - 8 * min(size, 8)))
        if size > 8:
            for step in range(8, size):
                key = (key * _MIX + np.uint64(data[start + step])) * _MIX
                key ^= key >> np.uint64(32)
            key = key << np.uint64(9) | np.uint64(256)
        slot = np.int64(key * _MIX >> np.uint64(32)) & mask
        while table[slot, 0]:
            if table[slot, 0] == key:
                number, same = np.int64(table[slot, 1]), True
                if size > 8:
                    held = starts[number]
                    same = starts[number + 1] - held == size + 1
                    for step in range(size if same else 0):
                        same &= spelled[held + step] == data[start + step]
                if same:
                    numbers[token] = number
                    break
            slot = (slot + 1) & mask
        else:
            held = starts[distinct]
            for step in range(size + 1):
                spelled[held + step] = data[start + step]
            numbers[token] = table[slot, 1] = distinct
            table[slot, 0] = key
            distinct += 1
            starts[distinct] = held + size + 1
    return distinct


@kernel
def _doubled(table: Array) -> Array:
    larger = np.zeros((len(table) * 2, 2), np.uint64)
    for old in range(len(table)):
        key = table[old, 0]
        if key != 0:
            slot = np.int64(key * _MIX >> np.uint64(32)) & (len(larger) - 1)
            while larger[slot, 0]:
                slot = (slot + 1) & (len(larger) - 1)
            larger[slot, 0], larger[slot, 1] = key, table[old, 1]
    return larger


@kernel
def _count_terms(
    sequence: Array, token_offsets: Array, term_of_word: Array, offsets: Array, columns: Array, counts: Array
) -> None:
    """Turn words into terms in place, leaving stop words out, and fill in each text's counts."""
    last_entry = np.full(len(term_of_word), -1, np.int32)
    tokens = entries = start = 0
    for text in range(len(token_offsets) - 1):
        stop, first_entry = token_offsets[text + 1], entries
        for position in range(start, stop):
            term = term_of_word[sequence[position]]
            if term < 0:
                continue
            sequence[tokens] = term
            tokens += 1
            if last_entry[term] >= first_entry:
                counts[last_entry[term]] += 1
            else:
                last_entry[term] = entries
                columns[entries] = term
                counts[entries] = 1
                entries += 1
        offsets[text + 1], token_offsets[text + 1], start = entries, tokens, stop
