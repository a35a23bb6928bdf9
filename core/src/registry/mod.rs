//! Shares signed flows through a folder or a git repository.
