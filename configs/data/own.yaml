# A user's own file of rows, or a folder of such files, in data.dir.
defaults:
  - common
  - override corruption: broad
  - _self_

name: own
corpora: {}
own:
  source_column: null # null takes source, dialogue or transcript
  summary_column: summary
  corrected_column: corrected
