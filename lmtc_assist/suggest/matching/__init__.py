"""Find the names of concepts in a text."""
