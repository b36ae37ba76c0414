"""Results for people: the terminal's tables, comparisons and the HTML report."""
