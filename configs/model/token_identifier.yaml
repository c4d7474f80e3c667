defaults:
  - shared/tagger@_here_
  - _self_

kind: token_identifier
