"""Random edits, made both to an index and to a plain record of what it should hold."""

import random
from collections import Counter

from support.dense import Dense

from textcat_index import Document, Index

# Few words, some far commoner than others, so that ties and terms in every document both occur.
WORDS = [f"w{number}" for number in range(24)]
ODDS = [1 / (rank + 1) for rank in range(len(WORDS))]
LABELS = ["b", "a", "Z", "é", "007", "7"]


def counts_of(content):
    return Counter(content.split()) if isinstance(content, str) else content


class RandomEdits:
    def __init__(self, path, seed, *, multi_label, fit=False):
        self.draw = random.Random(seed)
        self.index = Index(path, multi_label=multi_label)
        self.held = {}
        self._fit = fit
        self._made = 0

    def dense(self):
        return Dense({id: (counts_of(text), labels) for id, (text, labels) in self.held.items()})

    def text(self):
        draw, kind = self.draw, self.draw.random()
        if kind < 0.2 and self.held:
            return self.held[self._some_id()][0]
        if kind < 0.3:
            # In simple ratios: 70,000 to 1 would give similarities that differ past the precision promised.
            scale = draw.choice([1, 85, 128, 255, 35_000])
            return {word: scale * draw.randint(1, 3) for word in draw.sample(WORDS, 2)}
        return " ".join(draw.choices(WORDS, ODDS, k=draw.choice([0, 1, 2, 3, 3, 5, 9])))

    def query(self):
        return " ".join(self.draw.choices([*WORDS, "unheard"], [*ODDS, 0.5], k=self.draw.randint(1, 6)))

    def step(self):
        edits = [self.add, *[self.add_many] * 4, self.reopen, self.roll_back]
        if self.held:
            edits += [self.replace, self.relabel, self.relabel, self.remove, self.remove, self.several]
        if self._labels_in_use():
            edits.append(self.draw.choice([self.rename, self.drop]))
        self.draw.choice(edits)()

    def add(self):
        document = self._new()
        self.index.add(document.text, document.labels, id=document.id, fit=self._fit)
        self._hold(document)

    def add_many(self):
        """New documents, among them replacements and relabellings, of each other too."""
        documents = []
        for _ in range(self.draw.randint(1, 12)):
            document, kind = self._new(), self.draw.random()
            if kind < 0.3 and self.held:
                id = self._some_id()
                document = Document(self.held[id][0] if kind < 0.15 else document.text, document.labels, id)
            if self.held.get(document.id, (None,))[0] != document.text or kind < 0.15:
                documents.append(document)
                self._hold(document)
        self.index.add_many(documents, replace=True, fit=self._fit)

    def replace(self):
        document = Document(self.text(), self._labels(), self._some_id())
        self.index.add(document.text, document.labels, id=document.id, replace=True, fit=self._fit)
        self._hold(document)

    def relabel(self):
        id, labels = self._some_id(), self._labels()
        self.index.relabel(id, labels, fit=self._fit)
        self.held[id] = (self.held[id][0], set(labels))

    def remove(self):
        ids = {self._some_id() for _ in range(self.draw.randint(1, 4))}
        assert self.index.remove(*sorted(ids), fit=self._fit) == len(ids)
        self.held = {id: value for id, value in self.held.items() if id not in ids}

    def rename(self):
        old, new = self.draw.choice(self._labels_in_use()), self.draw.choice(LABELS)
        self.index.rename_label(old, new, fit=self._fit)
        for id, (text, labels) in self.held.items():
            self.held[id] = (text, {new if label == old else label for label in labels})

    def drop(self):
        label = self.draw.choice(self._labels_in_use())
        self.index.drop_label(label, fit=self._fit)
        self.held = {
            id: (text, labels - {label})
            for id, (text, labels) in self.held.items()
            if self.index.multi_label or label not in labels
        }

    def several(self):
        with self.index.transaction():
            self.add_many()
            self.index.search(self.query())
            self.relabel()
            self.remove()

    def roll_back(self):
        before = dict(self.held)
        try:
            with self.index.transaction():
                self.add()
                self.add_many()
                self.index.classify(self.query(), method="knn", weighting="tfidf")
                self.remove()
                raise InterruptedError
        except InterruptedError:
            self.held = before

    def reopen(self):
        self.index.close()
        self.index = Index(self.index.path)

    def _new(self):
        self._made += 1
        return Document(self.text(), self._labels(), f"{self.draw.randrange(100)}-{self._made}")

    def _hold(self, document):
        self.held[document.id] = (document.text, set(document.labels))

    def _labels(self):
        return self.draw.sample(LABELS, self.draw.choice([0, 1, 1, 2, 3]) if self.index.multi_label else 1)

    def _labels_in_use(self):
        return sorted({label for _, labels in self.held.values() for label in labels})

    def _some_id(self):
        return self.draw.choice(list(self.held))
