# @package _global_
defaults:
  - /experiment_model/paper/generative_tag_identifier
  - _self_

model:
  false_flags: 0.0
  edits_anywhere: true
  edit_threshold: 0.0
