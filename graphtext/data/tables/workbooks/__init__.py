"""Workbooks: read cell by cell, and copied with more columns and nothing else changed."""
