"""The linear model. `model` has one row once the index has been fitted."""

from sqlite_utils import Database

TABLES = [
    """CREATE TABLE model (
        token INTEGER NOT NULL,
        documents INTEGER NOT NULL,
        changed INTEGER NOT NULL,
        features INTEGER NOT NULL,
        parameters TEXT NOT NULL
    )""",
    "CREATE TABLE features (key INTEGER PRIMARY KEY, weights BLOB NOT NULL)",
    """CREATE TABLE recent_features (
        number INTEGER PRIMARY KEY,
        token INTEGER NOT NULL,
        keys BLOB NOT NULL,
        sizes BLOB NOT NULL,
        weights BLOB NOT NULL
    )""",
    "CREATE TABLE alphas (document INTEGER PRIMARY KEY, alphas BLOB NOT NULL)",
]


def apply(db: Database) -> None:
    for statement in TABLES:
        db.execute(statement)
