"""From a ledger as it was kept to one amount for each department, line and period."""
