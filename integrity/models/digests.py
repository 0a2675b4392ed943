"""When people were last told about a repository."""
