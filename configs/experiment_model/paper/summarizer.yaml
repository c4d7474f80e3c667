# @package _global_
model:
  base: facebook/bart-large
  batch_size: 4
  weight_decay: 0.0
  label_smoothing: 0.1
  beams: 6
trainer:
  accumulate_grad_batches: 4
