"""Importing a module registers its parts. graphtext imports this package by its entry point."""

from graphtext_example import clusters, repetition, sage

__all__ = ["clusters", "repetition", "sage"]
