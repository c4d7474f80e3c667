defaults:
  - common
  - corpus/samsum@corpora.samsum
  - corpus/dialogsum@corpora.dialogsum
  - _self_

name: both
