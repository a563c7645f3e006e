"""A writer whose whole state follows from how many steps it has committed.

Run with an index's path, a name and a first step, it prints each step's number once that is committed.
"""

import sys
from itertools import count

from textcat_index import Index


def take_step(index, name, step):
    with index.transaction():
        pair = [(f"parcel {name} word{step} side{side}", "new", f"{name}-{step}-{side}") for side in "ab"]
        index.add_many(pair, fit=False)
        if step >= 1:
            index.relabel(f"{name}-{step - 1}-a", "old", fit=False)
        if step >= 2:
            index.remove(f"{name}-{step - 2}-b", fit=False)


def labels_after(name, steps):
    labels = {f"{name}-{step}-a": "old" if step < steps - 1 else "new" for step in range(steps)}
    return labels | {f"{name}-{step}-b": "new" for step in range(max(steps - 2, 0), steps)}


if __name__ == "__main__":
    path, name, first = sys.argv[1:]
    with Index(path) as index:
        for step in count(int(first)):
            take_step(index, name, step)
            print(step, flush=True)
