"""Encoders map node vectors to better node vectors."""
