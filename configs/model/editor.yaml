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
span_threshold: 0.3
widening: 0.06 # a flag with no edit takes in neighbours that have this share of its own doubt
prose_shift: -0.8 # added to the log-odds where the source has no speakers
prose_caution: 0.6 # and there a factor of each edit's confidence
