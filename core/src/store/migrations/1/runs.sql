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
