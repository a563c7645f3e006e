"""The classic methods as dense matrices, written from their formulas and sharing no code with the library."""

import numpy as np

WEIGHTINGS = ("log", "tfidf", "tf")
VOTES = ("sum", "majority")


def every_option(k):
    """Each classic method with each of its weightings, votes and rules."""
    yield {"method": "bayes"}
    for weighting in WEIGHTINGS:
        yield {"method": "centroid", "weighting": weighting}
        for vote in VOTES:
            shared = {"weighting": weighting, "vote": vote, "k": k}
            yield {"method": "knn", **shared}
            yield {"method": "knnfp", "rule": "product", **shared}
            yield {"method": "knnfp", "rule": "nearest", **shared}


def unit(vectors):
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def shares(merits, eligible, k):
    """A vote for each of the k best; those tied at the k-th place split the votes that are left."""
    if eligible.sum() <= k:
        return eligible * 1.0
    last = np.sort(merits[eligible])[-k]
    tied = eligible & (np.abs(merits - last) < 1e-11)
    ahead = eligible & ~tied & (merits > last)
    return ahead + tied * (k - ahead.sum()) / tied.sum()


def best_first(scores):
    return dict(sorted(scores.items(), key=lambda item: (-float(f"{item[1]:.9e}"), item[0])))


class Dense:
    """`documents` maps each id to its term counts and its labels."""

    def __init__(self, documents):
        self.ids = list(documents)
        self.terms = sorted({term for counts, _ in documents.values() for term in counts})
        self.labels = sorted({label for _, labels in documents.values() for label in labels})
        self.n = len(documents)
        self.counts = np.zeros((self.n, len(self.terms)))
        self.members = np.zeros((self.n, len(self.labels)))
        for row, (counts, labels) in enumerate(documents.values()):
            self.counts[row] = self.row(counts)
            self.members[row] = [label in labels for label in self.labels]
        self.df = (self.counts > 0).sum(axis=0)
        self.idf = np.log((self.n + 1) / self.df)
        self.vectors = {weighting: self.as_document(self.counts, weighting) for weighting in WEIGHTINGS}

    def row(self, counts):
        """Terms that no document holds are dropped here, before any weighting."""
        return np.array([counts.get(term, 0) for term in self.terms], float)

    def as_document(self, counts, weighting):
        if weighting == "log":
            return unit((counts > 0) + np.log(np.maximum(counts, 1)))
        if weighting == "tfidf":
            return unit(counts * np.log(self.n / self.df))
        return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)

    def as_query(self, counts, weighting):
        vector = self.as_document(counts, weighting)
        return unit(vector * self.idf) if weighting == "log" else vector

    def similarities(self, query, weighting):
        sharing = (self.counts @ query) > 0
        return unit(self.vectors[weighting]) @ unit(self.as_query(query, weighting)), sharing

    def centroid(self, query, weighting):
        sums = self.members.T @ unit(self.vectors[weighting])
        return unit(sums * self.idf if weighting == "log" else sums) @ unit(self.as_query(query, weighting))

    def knn(self, query, weighting, vote, k):
        similarities, sharing = self.similarities(query, weighting)
        return shares(similarities, sharing, k) * (similarities if vote == "sum" else 1) @ self.members

    def knnfp(self, query, weighting, vote, k, rule):
        own = (self.as_query if rule == "product" else self.as_document)(query, weighting)
        votes = np.zeros(self.n)
        for term in query.nonzero()[0]:
            theirs = self.vectors[weighting][:, term]
            products = own[term] * theirs
            merits = products if rule == "product" else -np.abs(own[term] - theirs)
            votes += shares(merits, self.counts[:, term] > 0, k) * (products if vote == "sum" else 1)
        return votes @ self.members

    def log_joint(self, query):
        smoothed = self.members.T @ self.counts + 1
        sizes = self.members.sum(axis=0)
        return np.log(sizes / sizes.sum()) + np.log(smoothed / smoothed.sum(axis=1, keepdims=True)) @ query

    def bayes(self, query):
        joint = self.log_joint(query)
        return np.exp(joint - np.logaddexp.reduce(joint))

    def scores(self, counts, method, **options):
        """Each label's score, best first; nothing for a query without a known term."""
        query = self.row(counts)
        if not query.any() or not self.labels:
            return {}
        scores = getattr(self, method)(query, **options)
        return best_first(dict(zip(self.labels, scores.tolist(), strict=True)))

    def search(self, counts, k, weighting):
        similarities, sharing = self.similarities(self.row(counts), weighting)
        found = best_first({self.ids[row]: similarities[row] for row in sharing.nonzero()[0]})
        return dict(list(found.items())[:k])
