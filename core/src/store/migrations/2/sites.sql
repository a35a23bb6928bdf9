-- What recordings have shown of a site's requests.
CREATE TABLE site_requests (
    origin TEXT NOT NULL,
    pattern TEXT NOT NULL,
    -- `commit`, `side`, or `approved` for a side request that a person has allowed.
    standing TEXT NOT NULL,
    PRIMARY KEY (origin, pattern)
) STRICT, WITHOUT ROWID;

CREATE TABLE site_sign_ins (
    origin TEXT NOT NULL,
    -- The user's name, or the names of the secrets if the form was given none.
    account TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (origin, account)
) STRICT, WITHOUT ROWID;

-- For each secret that gives one-time codes: when the last code that was used runs out, in seconds since 1970.
CREATE TABLE used_codes (
    secret TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
