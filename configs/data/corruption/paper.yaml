x: 0.5 # the chance that a summary is corrupted
fluent: 0.0 # the chance that its errors keep the grammar right
single: 0.0 # the chance that only one of its errors is kept
kinds: # y: the chance that a corrupted summary gets this kind; alpha: the share of its sites that change
  speaker_replace: {y: 1.0, alpha: 0.5}
  speaker_insert: {y: 0.33, alpha: 0.0}
  entity: {y: 1.0, alpha: 0.5}
  pronoun: {y: 1.0, alpha: 0.5}
  number: {y: 1.0, alpha: 0.5}
  noun: {y: 0.3, alpha: 0.3}
  verb: {y: 0.3, alpha: 0.3}
