"""Annif's REST routes, served beside the pages."""
