defaults:
  - shared/corrector@_here_
  - _self_

kind: list_corrector
