"""The decision log and the review queue."""
