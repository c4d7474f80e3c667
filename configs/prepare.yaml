defaults:
  - _self_
  - data: samsum

output: prepared/${data.name}
seed: 0
