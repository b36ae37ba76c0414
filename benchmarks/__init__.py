"""`make bench`: every interface on every size, beside vos-benchmark. See docs/performance.md."""
