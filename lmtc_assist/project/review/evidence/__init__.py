"""The words behind a concept, and the concepts behind some words, for the Review page."""
