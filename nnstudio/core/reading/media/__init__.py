"""Makes cells that hold recordings and pictures, from folders, from their own files and from tables of numbers."""
