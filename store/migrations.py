"""The schema. Migrations are only ever appended, so that every released workspace still opens."""

import json
import struct

from sqlite_utils import Database, Migrations

migrations = Migrations("edgevidcap")

_NOW = "(strftime('%Y-%m-%dT%H:%M:%SZ'))"


def _index_text(db: Database, table: str) -> None:
    index = f"INSERT INTO {table}_fts (rowid, text) VALUES (new.id, new.text);"
    forget = f"INSERT INTO {table}_fts ({table}_fts, rowid, text) VALUES ('delete', old.id, old.text);"
    db.execute(f"CREATE VIRTUAL TABLE {table}_fts USING fts5(text, content={table}, content_rowid=id, tokenize=porter)")
    db.execute(f"INSERT INTO {table}_fts ({table}_fts) VALUES ('rebuild')")
    db.execute(f"CREATE TRIGGER {table}_indexed AFTER INSERT ON {table} BEGIN {index} END")
    db.execute(f"CREATE TRIGGER {table}_reindexed AFTER UPDATE OF text ON {table} BEGIN {forget} {index} END")
    db.execute(f"CREATE TRIGGER {table}_forgotten AFTER DELETE ON {table} BEGIN {forget} END")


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


@migrations()
def m003_collections_runs_tags_search(db: Database) -> None:
    for statement in (
        "CREATE TABLE collections (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE)",
        """CREATE TABLE members (
            collection_id INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
            video_id INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
            name TEXT NOT NULL,
            PRIMARY KEY (video_id, collection_id),
            UNIQUE (collection_id, name))""",
        f"""CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            collection_id INTEGER NOT NULL REFERENCES collections,
            system_digest TEXT NOT NULL,
            system_name TEXT NOT NULL,
            settings TEXT NOT NULL,
            cancelled INTEGER NOT NULL DEFAULT 0,
            created TEXT NOT NULL DEFAULT {_NOW})""",
        # A deleted video leaves its item behind, so that the run can say what it lost.
        """CREATE TABLE run_items (
            run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            video_id INTEGER REFERENCES videos ON DELETE SET NULL,
            caption_id INTEGER REFERENCES captions ON DELETE SET NULL,
            error TEXT,
            UNIQUE (video_id, run_id))""",
        "CREATE INDEX run_items_by_run ON run_items (run_id)",
        "CREATE INDEX run_items_by_caption ON run_items (caption_id)",
        """CREATE TABLE tags (
            caption_id INTEGER NOT NULL REFERENCES captions ON DELETE CASCADE,
            tag TEXT NOT NULL,
            PRIMARY KEY (caption_id, tag))""",
        "ALTER TABLE captions ADD COLUMN cider REAL",
        "ALTER TABLE captions ADD COLUMN sentinel REAL",
        "CREATE INDEX captions_unscored ON captions (video_id) WHERE cider IS NULL",
        """UPDATE captions SET sentinel = (
            SELECT avg(json_extract(word.value, '$.sentinel')) FROM traces, json_each(traces.json, '$.words') AS word
            WHERE caption_id = captions.id)""",
    ):
        db.execute(statement)
    for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
        db.execute(
            f"""CREATE TRIGGER unscore_on_{event.lower()} AFTER {event} ON reference_captions BEGIN
                UPDATE captions SET cider = NULL WHERE video_id = {row}.video_id AND cider IS NOT NULL; END"""
        )
    for table in ("captions", "reference_captions"):
        _index_text(db, table)


@migrations()
def m004_studies_accounts(db: Database) -> None:
    for statement in (
        f"""CREATE TABLE studies (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE COLLATE NOCASE,
            design TEXT NOT NULL,
            anchors TEXT NOT NULL,
            instructions TEXT NOT NULL,
            closed INTEGER NOT NULL DEFAULT 0,
            created TEXT NOT NULL DEFAULT {_NOW})""",
        # A closed study outlives its videos, so that its report stays as it was cited.
        """CREATE TABLE study_clips (
            id INTEGER PRIMARY KEY,
            study_id INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
            token TEXT NOT NULL UNIQUE,
            video_id INTEGER REFERENCES videos ON DELETE SET NULL,
            name TEXT NOT NULL,
            reference_texts TEXT NOT NULL)""",
        "CREATE INDEX study_clips_by_study ON study_clips (study_id)",
        "CREATE INDEX study_clips_by_video ON study_clips (video_id)",
        """CREATE TABLE study_items (
            id INTEGER PRIMARY KEY,
            study_id INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
            token TEXT NOT NULL UNIQUE,
            clip_id INTEGER NOT NULL REFERENCES study_clips ON DELETE CASCADE,
            control INTEGER NOT NULL,
            shuffle INTEGER NOT NULL)""",
        "CREATE INDEX study_items_by_study ON study_items (study_id, control)",
        "CREATE INDEX study_items_by_clip ON study_items (clip_id)",
        """CREATE TABLE study_captions (
            item_id INTEGER NOT NULL REFERENCES study_items ON DELETE CASCADE,
            side TEXT NOT NULL,
            system TEXT NOT NULL,
            text TEXT NOT NULL,
            caption_id INTEGER REFERENCES captions ON DELETE SET NULL,
            bleu1 REAL, bleu4 REAL, rouge_l REAL, cider REAL,
            PRIMARY KEY (item_id, side))""",
        "CREATE INDEX study_captions_by_caption ON study_captions (caption_id)",
        """CREATE TABLE claims (
            item_id INTEGER NOT NULL REFERENCES study_items ON DELETE CASCADE,
            rater_key TEXT NOT NULL,
            place INTEGER NOT NULL,
            until REAL NOT NULL,
            PRIMARY KEY (item_id, rater_key))""",
        """CREATE TABLE accounts (
            key TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            role TEXT NOT NULL CHECK (role IN ('lead', 'reviewer')),
            password TEXT NOT NULL)""",
        """CREATE TABLE sessions (
            digest TEXT PRIMARY KEY,
            account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
            until REAL NOT NULL)""",
        "ALTER TABLE ratings RENAME TO earlier_ratings",
        f"""CREATE TABLE ratings (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            caption_id INTEGER REFERENCES captions ON DELETE CASCADE,
            item_id INTEGER REFERENCES study_items ON DELETE CASCADE,
            rater TEXT NOT NULL,
            rater_key TEXT NOT NULL,
            outcome TEXT NOT NULL DEFAULT 'rated' CHECK (outcome IN ('rated', 'skipped', 'broken')),
            precision INTEGER CHECK (precision BETWEEN 1 AND 5),
            recall INTEGER CHECK (recall BETWEEN 1 AND 5),
            fluent INTEGER CHECK (fluent IN (0, 1)),
            preference TEXT CHECK (preference IN ('A', 'tie', 'B')),
            wrong_words TEXT NOT NULL DEFAULT '[]',
            correction TEXT NOT NULL DEFAULT '',
            comment TEXT NOT NULL,
            seconds REAL,
            current INTEGER NOT NULL DEFAULT 1,
            created TEXT NOT NULL DEFAULT {_NOW},
            CHECK ((caption_id IS NULL) != (item_id IS NULL)))""",
    ):
        db.execute(statement)
    db.conn.create_function("casefold", 1, str.casefold)  # lower() knows only ASCII
    for statement in (
        """INSERT INTO ratings (id, caption_id, rater, rater_key, precision, recall, fluent, comment, created, current)
           SELECT id, caption_id, rater, casefold(rater), precision, recall, fluent, comment, created,
                  id IN (SELECT max(id) FROM earlier_ratings GROUP BY caption_id, casefold(rater))
           FROM earlier_ratings""",
        "DROP TABLE earlier_ratings",
        "CREATE INDEX ratings_by_caption ON ratings (caption_id)",
        "CREATE INDEX ratings_by_item ON ratings (item_id, current, outcome, rater_key)",
        "CREATE UNIQUE INDEX one_current_a_caption ON ratings (caption_id, rater_key) WHERE current",
        "CREATE UNIQUE INDEX one_current_an_item ON ratings (item_id, rater_key) WHERE current",
    ):
        db.execute(statement)


@migrations()
def m005_segments(db: Database) -> None:
    db.execute(
        """CREATE TABLE segments (
            id INTEGER PRIMARY KEY,
            caption_id INTEGER NOT NULL REFERENCES captions ON DELETE CASCADE,
            number INTEGER NOT NULL,
            start REAL NOT NULL,
            text TEXT NOT NULL,
            trace TEXT NOT NULL,
            UNIQUE (caption_id, number))"""
    )
    _index_text(db, "segments")
