defaults:
  - shared/tagger@_here_
  - _self_

kind: editor
base: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
lora_rank: 16
max_summary_tokens: 96
batch_size: 8
learning_rate: 6.0e-4
warmup: 0.04
types: [entity, pronoun, verb, noun, number, negation, other]
tag_weight: 5.0
action_weight: 0.5
vocabulary: 4000 # how many common words it can write without copying them
edit_threshold: 0.5
