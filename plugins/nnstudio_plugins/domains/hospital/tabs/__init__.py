"""The tabs of a budget project."""
