"""The work on users' sheets: reading their labels, and copying them with a model's answers."""
