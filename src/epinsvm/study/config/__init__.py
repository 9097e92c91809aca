"""The settings: typed, checked before any job, and complete."""
