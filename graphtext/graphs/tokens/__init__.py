"""A graph for each text, whose nodes are its tokens."""
