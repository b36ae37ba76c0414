"""Each module here is a part of `make bench`. Its `run(bench)` yields Markdown, a table at a time."""
