"""ICD and thesaurus checks on a set of labels."""
