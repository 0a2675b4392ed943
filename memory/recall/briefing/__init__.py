"""What the hooks say unasked. The hook chooses among these notes, since only it knows what has been said."""
