# @package _global_
# The second run behind checkpoints/editor. It goes on from the first, with start_from=DIR.
defaults:
  - override /model: editor
  - override /data: written
  - _self_

budget_minutes: 90
seed: 2
data:
  validation_rows: 240
model:
  learning_rate: 5.0e-4
  warmup: 0.02
trainer:
  val_check_interval: "00:00:24:00"
