defaults:
  - _self_
  - data: samsum # its corrupted test split is scored when no file is given

identifier: null # a checkpoint folder; null is the shipped editor
corrector: null
file: null # a labelled .jsonl or .jsonl.gz file, a folder of them, or a list
split: null # with file, only the rows of this split; with data, validation or test
limit: null # at most this many rows of each file, evenly spread
controls: false # add the AUC of the summary's length alone, and of the models without the source
max_rounds: 1
flag_threshold: null # null is the checkpoint's own
edit_threshold: null
device: null
resamples: 1000
seed: 0
output: null # by default runs/eval-<time>
