"""Simulated weeks: each distinct statement really runs once, and is then repeated on a schedule."""
