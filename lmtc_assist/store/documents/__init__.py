"""Queries about documents, their texts and their imports."""
