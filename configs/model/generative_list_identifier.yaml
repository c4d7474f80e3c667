defaults:
  - shared/rewriter@_here_
  - _self_

kind: generative_list_identifier
