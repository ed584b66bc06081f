"""The tabs of a dam run."""
