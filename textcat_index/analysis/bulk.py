"""The compiled tokeniser for large batches. A test holds it equal to the plain one in `analyzer`."""

from collections.abc import Callable

import numpy as np

from textcat_index.analysis.words import ASCII_WORD_BYTES, words
from textcat_index.kernels import kernel
from textcat_index.rows import Array, Rows, offsets_of

_SPACE = 32
_WORD_BYTES = np.frombuffer(ASCII_WORD_BYTES, np.uint8)


def analyse_texts(
    texts: list[str], terms_of_words: Callable[[list[str]], list[str]]
) -> tuple[list[str], Rows, Array, Array]:
    """The fields of an `Analysed`."""
    spaced = [text.encode() if text.isascii() else " ".join(words(text)).encode() for text in texts]
    ends = offsets_of([len(text) + 1 for text in spaced])[1:]
    data = np.frombuffer(b" ".join([*spaced, b""]), np.uint8)
    sequence, offsets, spelled = _number_words(data, ends, _WORD_BYTES)

    positions = {"": -1}
    terms = terms_of_words(spelled.tobytes().decode().split(" ")[:-1])
    term_of_word = np.array([positions.setdefault(term, len(positions) - 1) for term in terms], np.int32)
    *counts, sequence, offsets = _count_terms(sequence, offsets, term_of_word, len(positions) - 1)
    return list(positions)[1:], Rows(*counts), sequence, offsets


@kernel
def _number_words(data: Array, ends: Array, word_bytes: Array) -> tuple[Array, Array, Array]:
    """Number the distinct words; give each text's numbers, and the words with a space after each."""
    sequence = np.empty(len(data) // 2 + 1, np.int32)
    offsets = np.zeros(len(ends) + 1, np.int64)
    spelled = np.empty(len(data) + 1, np.uint8)
    starts = np.zeros(len(data) // 2 + 2, np.int64)
    # An open-addressed table whose slots hold a word's hash above its number plus one.
    table = np.zeros(1 << 16, np.uint64)
    tokens = distinct = position = 0
    for text in range(len(ends)):
        while position < ends[text]:
            byte = word_bytes[data[position]]
            position += 1
            if byte == _SPACE:
                continue
            # The word is copied to where it would go if it were new.
            start = stop = starts[distinct]
            digest = np.uint64(0)
            while byte != _SPACE:
                spelled[stop] = byte
                stop += 1
                digest = (digest ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
                byte = word_bytes[data[position]]
                position += 1
            digest >>= np.uint64(32)
            slot = np.int64(digest) & (len(table) - 1)
            number = -1
            while table[slot] and number < 0:
                if table[slot] >> np.uint64(32) == digest:
                    number = np.int64(table[slot] & np.uint64(0xFFFFFFFF)) - 1
                    held = starts[number]
                    same = starts[number + 1] - held == stop - start + 1
                    for step in range(stop - start if same else 0):
                        same &= spelled[held + step] == spelled[start + step]
                    if not same:
                        number = -1
                slot = (slot + 1) & (len(table) - 1)
            if number < 0:
                number = distinct
                distinct += 1
                spelled[stop] = _SPACE
                starts[distinct] = stop + 1
                table[slot] = digest << np.uint64(32) | np.uint64(distinct)
                if distinct * 2 > len(table):
                    table = _doubled(table)
            sequence[tokens] = number
            tokens += 1
        offsets[text + 1] = tokens
    return sequence[:tokens], offsets, spelled[: starts[distinct]]


@kernel
def _doubled(table: Array) -> Array:
    larger = np.zeros(len(table) * 2, np.uint64)
    for entry in table:
        if entry:
            slot = np.int64(entry >> np.uint64(32)) & (len(larger) - 1)
            while larger[slot]:
                slot = (slot + 1) & (len(larger) - 1)
            larger[slot] = entry
    return larger


@kernel
def _count_terms(
    word_sequence: Array, word_offsets: Array, term_of_word: Array, terms: int
) -> tuple[Array, Array, Array, Array, Array]:
    """Each text's term counts as sparse rows, then its tokens as terms, stop words left out."""
    sequence = np.empty(len(word_sequence), np.int32)
    sequence_offsets = np.zeros(len(word_offsets), np.int64)
    columns = np.empty(len(word_sequence), np.int32)
    counts = np.empty(len(word_sequence), np.int32)
    offsets = np.zeros(len(word_offsets), np.int64)
    last_entry = np.full(terms, -1, np.int64)
    tokens = entries = 0
    for text in range(len(word_offsets) - 1):
        for position in range(word_offsets[text], word_offsets[text + 1]):
            term = term_of_word[word_sequence[position]]
            if term < 0:
                continue
            sequence[tokens] = term
            tokens += 1
            if last_entry[term] >= offsets[text]:
                counts[last_entry[term]] += 1
            else:
                last_entry[term] = entries
                columns[entries] = term
                counts[entries] = 1
                entries += 1
        offsets[text + 1] = entries
        sequence_offsets[text + 1] = tokens
    return offsets, columns[:entries], counts[:entries], sequence[:tokens], sequence_offsets
