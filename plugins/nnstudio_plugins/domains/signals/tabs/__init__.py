"""The tabs of the cards for recordings."""
