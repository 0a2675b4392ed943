"""The real agent hosts, run against a mock model. `make test-hosts` runs these; `make test` does not."""
