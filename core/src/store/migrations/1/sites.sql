CREATE TABLE site_pages (
    origin TEXT NOT NULL,
    pattern TEXT NOT NULL,
    -- In seconds since 1970.
    saved_at INTEGER NOT NULL DEFAULT (unixepoch()),
    digested_at INTEGER,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (origin, pattern)
) STRICT;

CREATE TABLE site_quirks (
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (origin, name)
) STRICT;
