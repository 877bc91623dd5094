"""Graphs over the terms of a whole corpus, which its documents share."""
