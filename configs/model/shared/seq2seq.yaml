defaults:
  - base
  - _self_

base: facebook/bart-base
batch_size: 8
learning_rate: 1.0e-4
label_smoothing: 0.0
beams: 1
