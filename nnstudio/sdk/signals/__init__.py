"""The arithmetic and the views of recordings. Arrays are (recordings, samples), and frequencies per sample."""
