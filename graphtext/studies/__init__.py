"""Experiments over seeds and variants, benchmarks, and their reports."""
