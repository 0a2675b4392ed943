"""The files in `.sidegraph/`: read, validate, write. No Django."""
