"""A back end for each format, and what they share."""
