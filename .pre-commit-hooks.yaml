# pre-commit sets unstaged edits aside while a hook runs, and undoes the hook's
# own edits if the two conflict. So this hook closes todos and ticks no box.
- id: todosync
  name: todosync
  description: Close the todos of the steps that commit messages mark with [DONE:n].
  language: golang
  entry: todosync hook git
  args: [--no-tick]
  stages: [post-commit, post-merge, post-checkout, post-rewrite]
  always_run: true
  pass_filenames: false
  verbose: true

- id: todosync-check
  name: todosync check
  description: Fail if the todos are out of date with their plans.
  language: golang
  entry: todosync check
  stages: [pre-commit, pre-push]
  minimum_pre_commit_version: 3.2.0
  always_run: true
  pass_filenames: false
