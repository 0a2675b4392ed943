"""The records that a change to the code touches, and whether a person has looked at its constraints.

`scene` opens the two sides of a range. `touched` and `callers` find the records, `baseline` says what the
store held before, and `vouching` what a person has said since. `report` puts it together.
"""
