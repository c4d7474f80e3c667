defaults:
  - shared/tagger@_here_
  - _self_

kind: joint_identifier
