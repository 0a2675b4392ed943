"""Every write. Each function locks the store, checks, writes the files, and then updates the mirror."""
