"""The Review page's desk: a browser component, and the server's half of its conversation."""
