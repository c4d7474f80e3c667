# @package _global_
model:
  base: facebook/bart-large
  batch_size: 4
  weight_decay: 0.0
  label_smoothing: 0.1
  false_flags: 0.0
  beams: 6
  edit_threshold: 0.0
trainer:
  accumulate_grad_batches: 4
