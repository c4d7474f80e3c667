# @package _global_
defaults:
  - /experiment_model/paper/joint_identifier
  - _self_

trainer:
  max_epochs: 5
