"""Running a team site: its servers, and `sidegraph team`, which starts them all on one machine."""
