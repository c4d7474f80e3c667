# @package _global_
defaults:
  - /experiment_model/paper/tag_corrector
