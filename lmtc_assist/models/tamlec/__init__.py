"""TAMLEC: label completion by predicting paths, with one generator for each task (TAT)."""
