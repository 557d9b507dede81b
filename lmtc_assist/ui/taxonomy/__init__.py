"""The Taxonomy page: the map, the graph, the TATs, and changes to the taxonomy."""
