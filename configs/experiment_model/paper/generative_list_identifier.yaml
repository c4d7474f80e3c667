# @package _global_
defaults:
  - /experiment_model/paper/generative_tag_identifier
