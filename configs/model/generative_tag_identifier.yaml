defaults:
  - shared/rewriter@_here_
  - _self_

kind: generative_tag_identifier
