-- A flow's request plan, with its proof and its approval.
CREATE TABLE flow_plans (
    flow INTEGER PRIMARY KEY REFERENCES flows (id) ON DELETE CASCADE,
    body TEXT NOT NULL
) STRICT;

-- How to sign in to a site with no browser, for each account.
CREATE TABLE sign_in_plans (
    origin TEXT NOT NULL,
    account TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (origin, account)
) STRICT;
