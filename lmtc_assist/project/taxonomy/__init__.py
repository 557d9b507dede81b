"""Explore and change the taxonomy."""
