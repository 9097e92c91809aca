"""The tables: what they hold, and how each format spells it."""
