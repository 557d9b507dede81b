"""Training in a process of its own: a snapshot goes in, and a model version's folder comes out."""
