"""Physical models that make the examples' recordings."""
