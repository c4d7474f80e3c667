defaults:
  - rewriter
  - _self_

false_flags: 0.2 # the chance that a right word of a training row is flagged too
edits_anywhere: false # true also takes the changes that are at no flagged span
edit_threshold: 0.5
