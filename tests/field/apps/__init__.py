"""The apps of the trial. Each is a folder with `start`, and a `tasks.py` that defines `APP`."""
