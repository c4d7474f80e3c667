# @package _global_
# Goes on from the shipped editor, gently, so that a small set does not undo what it knows.
defaults:
  - override /model: editor
  - _self_

start_from: shipped
model:
  learning_rate: 2.0e-4
trainer:
  max_epochs: 3
