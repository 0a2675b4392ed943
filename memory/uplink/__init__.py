"""A client's side of a team site: its address, one bounded request, and naming the repository. No Django."""
