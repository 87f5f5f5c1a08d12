"""The way in: uploads, samples, and how a file was read."""
