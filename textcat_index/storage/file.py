"""Opening the file: is it ours, in which format, and may it be written?"""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path

from textcat_index.errors import IndexFileError
from textcat_index.storage.pool import Connection
from textcat_index.storage.snapshot import Transaction

MEMORY = ":memory:"
SQLITE_HEADER = b"SQLite format 3\0"
APPLICATION_ID = int.from_bytes(b"txct")
# The number of migrations, stated here so that opening a current file imports none of them.
FORMAT_VERSION = 2
_PAGE_BYTES = 8192


def is_database(path: str) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER


def check_path(path: str, *, create: bool) -> None:
    if os.path.isdir(path):
        raise IndexFileError(f"{path} is a folder. Give the path of an index file.")
    if os.path.exists(path):
        return
    if not create:
        raise IndexFileError(f"There is no index at {path}. Check the path, or create one with add.")
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        raise IndexFileError(f"{path} cannot be created: there is no folder {folder}.")


def connect(path: str, *, create: bool = False, readonly: bool = False) -> Connection:
    """A connection that neither begins transactions nor waits for locks by itself."""
    access = "" if path == MEMORY else _access(path, create)
    target = f"{Path(path).as_uri()}?{access}" if access else MEMORY
    connection = sqlite3.connect(
        target, uri=True, timeout=0, isolation_level=None, check_same_thread=False, factory=Connection
    )
    if access == "immutable=1":
        seen = _signature(path)
        connection.is_stale = lambda: _signature(path) != seen
    # With mode=ro instead, the last reader to close would leave -wal and -shm files behind.
    connection.execute(f"PRAGMA query_only = {int(readonly)}")
    return connection


def configure(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA cache_size = -65536")
    connection.execute("PRAGMA journal_size_limit = 67108864")
    # Some builds zero every freed page. Erasing is the job of `optimize`, on all builds alike.
    connection.execute("PRAGMA secure_delete = OFF")


def _access(path: str, create: bool) -> str:
    if not os.path.exists(path) or (os.access(path, os.W_OK) and os.access(os.path.dirname(path), os.W_OK)):
        return "mode=rwc" if create else "mode=rw"
    # Reading a WAL file takes side files. Without a log there is nothing in them to miss.
    return "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"


def _signature(path: str) -> object:
    if not os.path.exists(path) or os.path.exists(f"{path}-wal"):
        return None
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns


def format_version(connection: sqlite3.Connection, name: str) -> int:
    """0 for a blank database. Anything that is not ours to open is an error."""
    application, version, objects = connection.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
        FROM pragma_application_id, pragma_user_version"""
    ).fetchall()[0]
    if application != APPLICATION_ID and (application or version or objects):
        raise IndexFileError(f"{name} is another program's SQLite database, not a textcat index.")
    if version > FORMAT_VERSION:
        raise IndexFileError(
            f"{name} is in format {version}, newer than the {FORMAT_VERSION} that this release reads. "
            "Upgrade textcat-index."
        )
    return version


def check_size(path: str, name: str, version: int) -> None:
    """SQLite pads a short last page with zeros, and takes a file of one byte for an empty one."""
    if os.path.getsize(path) % 512:
        what = (
            "truncated. Restore it from a backup"
            if version
            else "not a textcat index: it is not an SQLite file"
        )
        raise IndexFileError(f"{name} is {what}.")


def migrate(connection: sqlite3.Connection, name: str, initialise: Callable[[Transaction], None]) -> None:
    """Bring the schema up to date in one transaction."""
    from sqlite_utils import Database

    from textcat_index.migrations import migrations

    connection.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
    connection.execute("PRAGMA journal_mode = WAL")
    # Processes that race to open a new file take turns here, and the later ones find nothing to do.
    connection.execute("BEGIN IMMEDIATE")
    try:
        version = format_version(connection, name)
        if version < FORMAT_VERSION:
            migrations.apply(Database(connection, execute_plugins=False, recursive_triggers=False))
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        if version == 0:
            initialise(Transaction(connection))
        connection.commit()
    finally:
        connection.rollback()


def schema_version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA schema_version").fetchall()[0][0]


def undo_if_unused(path: str, schema: int, undo: Callable[[str], None]) -> None:
    """Delete or empty an index that nobody has written to, added a table to, or has open."""
    try:
        connection = connect(path)
    except sqlite3.Error:
        return
    try:
        # The exclusive lock is granted only to a sole connection, and held until it closes.
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute("BEGIN EXCLUSIVE")
        unused = schema_version(connection) == schema and not (
            schema and Transaction(connection).state.revision
        )
        connection.rollback()
        if unused:
            connection.execute("PRAGMA journal_mode = OFF")
            undo(path)
    except (sqlite3.Error, OSError, IndexFileError):
        pass
    finally:
        connection.close()
