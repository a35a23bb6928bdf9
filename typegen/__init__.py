"""Generates each language's typed API from the core's JSON Schemas. `scripts/generate` runs it."""
