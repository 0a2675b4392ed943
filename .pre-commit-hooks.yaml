# For https://pre-commit.com. Each always runs, because a commit that only deletes files matches no pattern.
- id: sidegraph-verify
  name: sidegraph verify
  description: Check that the store's files are valid, and refer to nothing that is missing.
  entry: sidegraph verify
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: sidegraph-doctor
  name: sidegraph doctor
  description: Fail on any finding about the memory's health.
  entry: sidegraph doctor --check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: sidegraph-trailers
  name: sidegraph trailers
  description: Suggest Sidegraph-Decision trailers, as comments in the commit message.
  entry: sidegraph prepare-commit-msg
  language: python
  always_run: true
  stages: [prepare-commit-msg]
  minimum_pre_commit_version: "3.2.0"
