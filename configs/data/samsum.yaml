defaults:
  - common
  - corpus/samsum@corpora.samsum
  - _self_

name: samsum
