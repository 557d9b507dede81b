"""Import, export and delete documents."""
