"""A folder with the database and the media, safe to share between threads and processes."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from sqlite_utils import Database

from core.errors import UserError
from store.media import Media
from store.migrations import migrations

DATABASE = "edgevidcap.db"
LOCK_TIMEOUT_SECONDS = 30


class Workspace:
    def __init__(self, folder: Path) -> None:
        folder = folder.resolve()
        self.database = folder / DATABASE
        self.media = Media(folder)
        self._one_writer = Lock()  # a fair queue for threads; SQLite's own waiting polls, and can starve one
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"Cannot use {folder} as the workspace: {error.strerror}.") from error
        with self.reading() as db:
            known = {migration.name for migration in migrations.pending(Database(memory=True))}
            if any(migration.name not in known for migration in migrations.applied(db)):
                raise UserError(f"The workspace in {folder} was written by a newer EdgeVidCap. Upgrade to open it.")
            db.enable_wal()
        with self.writing() as db:
            migrations.apply(db)

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A connection of its own, since one cannot pass between threads."""
        try:
            with Database(sqlite3.connect(self.database, LOCK_TIMEOUT_SECONDS), execute_plugins=False) as db:
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA secure_delete = ON")  # traces hold pictures
                yield db
        except sqlite3.DatabaseError as error:
            raise UserError(f"The workspace's database cannot be used: {error}.") from error

    @contextmanager
    def writing(self) -> Iterator[Database]:
        with self._one_writer, self.reading() as db, db.conn:
            db.conn.execute("BEGIN IMMEDIATE")  # a deferred transaction that reads first fails instead of waiting
            yield db
