defaults:
  - shared/corrector@_here_
  - _self_

kind: tag_corrector
