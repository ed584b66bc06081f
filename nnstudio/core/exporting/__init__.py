"""A whole run in a form that works outside NN Studio: as formulas, or as code that needs only NumPy."""
