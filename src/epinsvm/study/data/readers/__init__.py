"""A reader for each format. Each gives a `Table`, and none knows of classes or features."""
