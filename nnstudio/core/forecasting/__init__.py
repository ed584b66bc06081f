"""Forecasting, written once around any model. See docs/forecasting.md."""
