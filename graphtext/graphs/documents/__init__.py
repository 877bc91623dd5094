"""Views that give each document one vector, and have no edges."""
