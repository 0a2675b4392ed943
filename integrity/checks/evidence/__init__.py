"""What more than one check looks at. It is gathered once in a run."""
