- id: hookbelt-commit-check
  name: hookbelt commit-check
  description: Refuse conflict markers, trailing whitespace, secrets and oversized files
  entry: hookbelt commit-check --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: hookbelt-commit-lint
  name: hookbelt commit-lint
  description: Check the commit message
  entry: hookbelt commit-lint --file
  language: rust
  stages: [commit-msg]
  minimum_pre_commit_version: 3.2.0
