"""Builds what the page script needs: its bundles, and the types of its entry points."""
