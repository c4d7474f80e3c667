# @package _global_
# The correction paper's models and hyperparameters. Meant for a GPU.
defaults:
  - override /data/corruption: paper
  - _self_

budget_minutes: null
data:
  validation_rows: null
  fresh_each_epoch: false
  drop_long: true
model:
  freeze_embeddings: false
  dropout: 0.1
  learning_rate: 2.0e-5
  warmup: 0.0
trainer:
  max_epochs: 10
