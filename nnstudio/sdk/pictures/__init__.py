"""The numerics that steps and models on pictures share."""
