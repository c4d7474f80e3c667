# @package _global_
# The first run behind checkpoints/editor.
defaults:
  - override /model: editor
  - override /data: mixed
  - _self_

budget_minutes: 52
data:
  validation_rows: 160
model:
  vocabulary: 0
trainer:
  val_check_interval: "00:00:14:00"
