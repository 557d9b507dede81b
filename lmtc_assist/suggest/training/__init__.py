"""Train a ranker and its signals out of sample."""
