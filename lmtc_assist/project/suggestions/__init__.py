"""Suggest, evaluate and pre-index."""
