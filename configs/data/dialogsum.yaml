defaults:
  - common
  - corpus/dialogsum@corpora.dialogsum
  - _self_

name: dialogsum
