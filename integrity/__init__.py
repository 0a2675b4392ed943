"""Whether the memory and the site that serves it are healthy."""
