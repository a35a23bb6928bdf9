CREATE TABLE recordings (
    id INTEGER PRIMARY KEY,
    finished_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    success INTEGER NOT NULL,
    -- Set once it has been compiled or skipped.
    swept INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL
) STRICT;

CREATE TABLE flows (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    fingerprint TEXT NOT NULL,
    -- The fingerprint that a person approved. It counts only while it is the body's.
    approved TEXT,
    body TEXT NOT NULL
) STRICT;

CREATE INDEX flows_by_fingerprint ON flows (fingerprint);

-- Its rowid is the flow's id.
CREATE VIRTUAL TABLE flow_words USING fts5 (words, tokenize = 'porter unicode61 remove_diacritics 2');

CREATE TABLE runs (
    serial INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    started_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    idempotency_key TEXT UNIQUE,
    head TEXT NOT NULL,
    -- Null while the run is going, and if its host died.
    report TEXT,
    screenshot BLOB
) STRICT;

CREATE TABLE journal (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    i INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, i)
) STRICT, WITHOUT ROWID;
