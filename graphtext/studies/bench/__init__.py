"""Measure models and kernels. `kernels` needs neither spaCy nor a network."""
