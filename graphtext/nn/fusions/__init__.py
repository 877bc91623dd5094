"""Fusions join several branches into one."""
