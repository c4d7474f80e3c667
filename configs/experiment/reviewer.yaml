# @package _global_
# The run behind checkpoints/editor/reviewer.
defaults:
  - /data/labelled@data.labelled: written
  - override /model: joint_identifier
  - override /data: samsum
  - override /data/corruption: broad
  - _self_

budget_minutes: 84
seed: 3
data:
  corpora:
    samsum: {max_source_characters: 1100}
  corpus_share: 0.25
  drop_long: true
  validation_rows: 64
model:
  base: MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli
  lora_rank: 16
  frozen_layers: 12
  max_tokens: 288
  max_summary_tokens: 96
  batch_size: 6
  learning_rate: 3.5e-4
  warmup: 0.04
  types: [entity, pronoun, verb, noun, number, negation, other]
  tag_weight: 4.0
trainer:
  val_check_interval: "00:00:42:00"
