"""Made-up documents whose classes are as easy or as hard to tell apart as a test needs."""

import random

from textcat_index import Document, Index


def topic_documents(labels, each, *, own_words=4, seed=0):
    """Texts of ten words, of which `own_words` come from the class's vocabulary and the rest from any."""
    draw = random.Random(seed)
    vocabularies = [[f"w{topic}x{word}" for word in range(12)] for topic in range(len(labels))]
    every_word = [word for vocabulary in vocabularies for word in vocabulary]
    documents = []
    for label, vocabulary in zip(labels, vocabularies, strict=True):
        for _ in range(each):
            words = draw.choices(vocabulary, k=own_words) + draw.choices(every_word, k=10 - own_words)
            draw.shuffle(words)
            documents.append(Document(" ".join(words), label, id=f"d{seed}-{len(documents)}"))
    return documents


def multi_label_documents(labels, count, *, seed=0):
    """Each has one label or two, and five words of each."""
    draw = random.Random(seed)
    documents = []
    for number in range(count):
        topics = draw.sample(range(len(labels)), draw.choice([1, 2]))
        words = [f"w{topic}x{draw.randrange(12)}" for topic in topics for _ in range(5)]
        words += [f"w{draw.randrange(len(labels))}x{draw.randrange(12)}" for _ in range(2)]
        documents.append(
            Document(" ".join(words), [labels[topic] for topic in topics], id=f"m{seed}-{number}")
        )
    return documents


def index_of(documents, path=":memory:", *, fit=False, **settings):
    index = Index(path, **settings)
    index.add_many(documents, fit=fit)
    return index
