"""From bytes to text, rows and records, within the limits."""
