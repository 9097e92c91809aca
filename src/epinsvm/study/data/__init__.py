"""From a source (bundled, UCI, a folder, a user's file) to a checked `Dataset`."""
