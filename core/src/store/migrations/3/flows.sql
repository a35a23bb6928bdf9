-- Finds a flow's twin without reading the others. It is null until an import needs that of an older revision.
ALTER TABLE flow_revisions ADD COLUMN fingerprint TEXT;

CREATE INDEX revisions_by_fingerprint ON flow_revisions (fingerprint);
