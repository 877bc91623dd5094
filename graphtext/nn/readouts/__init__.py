"""Readouts pool node vectors into document vectors."""
