"""The runs of background jobs."""
