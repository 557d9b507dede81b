"""Turn the features of candidates into scores."""
