"""The review screen, which serves every queue."""
