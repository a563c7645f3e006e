"""The settings table: one JSON value to a name."""

import json
from dataclasses import asdict

from textcat_index.settings import Settings
from textcat_index.storage.snapshot import Snapshot, Transaction


def write(transaction: Transaction, settings: Settings, probe: str) -> None:
    values = asdict(settings) | {"probe": probe}
    transaction.insert("settings", list(values), list(map(json.dumps, values.values())), replace=True)


def read(snapshot: Snapshot) -> tuple[Settings, str]:
    """The settings, and the terms that the probe words gave when the documents were analysed."""
    values = {name: json.loads(value) for name, value in snapshot.all("SELECT name, value FROM settings")}
    probe = values.pop("probe")
    values["stop_words"] = tuple(values["stop_words"])
    return Settings(**values), probe
