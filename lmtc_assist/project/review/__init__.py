"""Hand out documents, compose what Review shows, and record decisions."""
