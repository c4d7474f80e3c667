# `factmend fix --input` by config, so that it can run on several devices.
defaults:
  - trainer: team
  - _self_

input: ???
output: ???
edit: true # false only checks
columns: {id: id, source: source, summary: summary}
identifier: null # a checkpoint folder; null is the shipped editor
corrector: null
fast: false # true leaves out the editor's reviewer
max_rounds: 1
flag_threshold: null # null is the checkpoint's own
edit_threshold: null
