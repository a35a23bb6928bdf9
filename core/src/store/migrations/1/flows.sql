CREATE TABLE flows (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    -- The revision that runs, and one that waits for a person to put it in that one's place.
    revision INTEGER NOT NULL,
    proposed INTEGER,
    -- Halts in a row that were the flow's own fault.
    failures INTEGER NOT NULL DEFAULT 0,
    rejected INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX flows_by_origin ON flows (origin);

CREATE TABLE flow_revisions (
    flow INTEGER NOT NULL REFERENCES flows (id) ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    cause TEXT NOT NULL,
    -- The fingerprint that may run. It counts only while it is the body's.
    approved TEXT,
    rejected INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL,
    PRIMARY KEY (flow, revision)
) STRICT;

-- Its rowid is the flow's id. Each line is one wording of what the flow is for.
CREATE VIRTUAL TABLE flow_words USING fts5 (words, tokenize = 'porter unicode61 remove_diacritics 2');

-- Totals, which outlive the runs and the flow.
CREATE TABLE replays (
    flow TEXT NOT NULL,
    outcome TEXT NOT NULL,
    healed INTEGER NOT NULL,
    count INTEGER NOT NULL,
    calls_saved INTEGER NOT NULL,
    PRIMARY KEY (flow, outcome, healed)
) STRICT, WITHOUT ROWID;

CREATE TABLE sign_ins (
    profile TEXT NOT NULL,
    origin TEXT NOT NULL,
    user TEXT NOT NULL,
    PRIMARY KEY (profile, origin)
) STRICT, WITHOUT ROWID;
