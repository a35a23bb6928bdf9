CREATE TABLE macros (
    name TEXT PRIMARY KEY,
    saved_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    -- The fingerprint that a person approved. It counts only while it is the body's.
    approved TEXT,
    body TEXT NOT NULL
) STRICT;

-- The newest entry that has been seen under each name of each registry, so that an older one is known for a replay.
CREATE TABLE registry_entries (
    registry TEXT NOT NULL,
    name TEXT NOT NULL,
    serial INTEGER NOT NULL,
    digest TEXT NOT NULL,
    -- The flow here that it was pushed from or pulled into.
    flow TEXT NOT NULL,
    PRIMARY KEY (registry, name)
) STRICT;
