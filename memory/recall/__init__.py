"""Every read. Each public function first makes sure that the mirror is fresh."""
