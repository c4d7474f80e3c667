defaults:
  - seq2seq
  - _self_

typed: true # false: one tag for every type of error
