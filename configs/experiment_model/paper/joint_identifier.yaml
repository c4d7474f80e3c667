# @package _global_
model:
  base: google-bert/bert-large-uncased
  batch_size: 8
