# The paper's errors come several at once and often break the grammar, so a model can find them without the source.
defaults:
  - paper
  - _self_

x: 0.6
fluent: 0.3
single: 0.25
kinds:
  speaker_replace: {y: 0.8, alpha: 0.4}
  speaker_insert: {y: 0.1}
  entity: {y: 0.7}
  noun: {y: 0.35}
  verb: {y: 0.35}
