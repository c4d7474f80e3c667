defaults:
  - base
  - _self_

base: cross-encoder/nli-deberta-v3-xsmall
batch_size: 12
learning_rate: 1.5e-4
types: [entity, pronoun, verb, noun, number] # [other] combines them
flag_threshold: 0.5
span_threshold: 0.5
