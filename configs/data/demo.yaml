defaults:
  - common
  - corpus/demo@corpora.demo
  - _self_

name: demo
