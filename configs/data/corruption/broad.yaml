x: 0.62
fluent: 0.55
single: 0.4
kinds:
  speaker_replace: {y: 0.5, alpha: 0.3}
  speaker_insert: {y: 0.08, alpha: 0.0}
  entity: {y: 0.6, alpha: 0.4}
  pronoun: {y: 0.6, alpha: 0.5}
  number: {y: 0.6, alpha: 0.4}
  noun: {y: 0.3, alpha: 0.2}
  verb: {y: 0.3, alpha: 0.2}
  role_swap: {y: 0.2, alpha: 0.0}
  dropped_participant: {y: 0.3, alpha: 0.0}
  pronoun_to_name: {y: 0.3, alpha: 0.0}
  negation: {y: 0.4, alpha: 0.0}
  tense: {y: 0.08, alpha: 0.0}
  modality: {y: 0.15, alpha: 0.0}
  opposite: {y: 0.25, alpha: 0.0}
  invented_name: {y: 0.15, alpha: 0.0}
  invented_number: {y: 0.5, alpha: 0.0}
  invented_noun: {y: 0.08, alpha: 0.0}
  invented_phrase: {y: 0.15, alpha: 0.0}
  invented_sentence: {y: 0.04, alpha: 0.0}
styles:
  retold_turn: 0.35
  changed_plan: 0.3
  named_speakers: 0.7
  bulleted: 0.06
  tokenized: 0.1
  lower_cased: 0.06
