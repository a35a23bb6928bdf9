CREATE TABLE recordings (
    id INTEGER PRIMARY KEY,
    finished_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    success INTEGER NOT NULL,
    -- No task was started.
    unprompted INTEGER NOT NULL,
    -- Set once it has been compiled or skipped.
    swept INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL
) STRICT;
