"""Adding a hosted repository."""
