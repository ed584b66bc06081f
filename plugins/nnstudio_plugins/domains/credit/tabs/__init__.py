"""The credit domain's tabs."""
