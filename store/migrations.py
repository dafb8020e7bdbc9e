"""The schema. Migrations are only ever appended, so that every released workspace still opens."""

import json
import struct

from sqlite_utils import Database, Migrations

migrations = Migrations("edgevidcap")

_NOW = "(strftime('%Y-%m-%dT%H:%M:%SZ'))"


@migrations()
def m001_videos_captions_references_ratings(db: Database) -> None:
    # AUTOINCREMENT, so that a link or an open tab can never reach another row under an old id.
    for statement in (
        f"""CREATE TABLE videos (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            digest TEXT NOT NULL UNIQUE,
            name TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT {_NOW})""",
        f"""CREATE TABLE captions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            video_id INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
            checkpoint_digest TEXT NOT NULL,
            checkpoint_name TEXT NOT NULL,
            text TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT {_NOW},
            UNIQUE (video_id, checkpoint_digest))""",
        """CREATE TABLE traces (
            caption_id INTEGER PRIMARY KEY REFERENCES captions ON DELETE CASCADE,
            json TEXT NOT NULL)""",
        f"""CREATE TABLE reference_captions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            video_id INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
            text TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT {_NOW})""",
        "CREATE INDEX reference_captions_by_video ON reference_captions (video_id)",
        f"""CREATE TABLE ratings (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            caption_id INTEGER NOT NULL REFERENCES captions ON DELETE CASCADE,
            rater TEXT NOT NULL,
            precision INTEGER NOT NULL CHECK (precision BETWEEN 1 AND 5),
            recall INTEGER NOT NULL CHECK (recall BETWEEN 1 AND 5),
            fluent INTEGER NOT NULL CHECK (fluent IN (0, 1)),
            comment TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT {_NOW})""",
        "CREATE INDEX ratings_by_caption ON ratings (caption_id)",
    ):
        db.execute(statement)


@migrations()
def m002_channel_weights(db: Database) -> None:
    db.execute(
        """CREATE TABLE channel_weights (
            caption_id INTEGER PRIMARY KEY REFERENCES captions ON DELETE CASCADE,
            weights BLOB NOT NULL)"""
    )
    for caption_id, listed in db.execute("SELECT caption_id, json_extract(json, '$.channel_weights') FROM traces"):
        if weights := json.loads(listed):
            db.execute(
                "INSERT INTO channel_weights VALUES (?, ?)", [caption_id, struct.pack(f">{len(weights)}e", *weights)]
            )
