"""`doctor`: the violations, the checks and the findings in one report, and the safe repairs."""

from integrity.doctor.diagnosis import Diagnosis, check_stale_days, diagnose, store_snapshot

__all__ = ["Diagnosis", "check_stale_days", "diagnose", "store_snapshot"]
