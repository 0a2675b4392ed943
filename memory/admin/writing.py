"""Writing and superseding by form."""
