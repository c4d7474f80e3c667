defaults:
  - shared/seq2seq@_here_
  - _self_

kind: summarizer
prompt: "{source}"
