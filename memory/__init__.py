"""What the team knows: the store, its mirror, the code graph, and the ways in and out."""
