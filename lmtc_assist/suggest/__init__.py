"""From a document to ranked suggestions: signals, candidates, ranking and evidence."""
