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
