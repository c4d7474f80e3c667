defaults:
  - shared/corrector@_here_
  - _self_

kind: fec_corrector
false_flags: 0.0
edits_anywhere: true
