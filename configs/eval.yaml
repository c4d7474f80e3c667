defaults:
  - _self_
  - trainer: team
  - judges/reader@asking.reader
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
fast: false # true leaves out the editor's reviewer
device: null
resamples: 1000
seed: 0
output: null # by default runs/eval-<time>

# The correction paper's experiments
models: null # a folder of runs, each named for its model
table: null # one or a list of: identification, correction, overall, labels, iterations, drafts, controls
sheet: null # for people to rate: side_by_side, factuality or vetting
ratings: null # a sheet's folder, with each person's rated copy in it
scorers: # of table=drafts
  bert: FacebookAI/roberta-base
  bert_layer: 10
  bart: facebook/bart-large-cnn
  entailment: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli

# What a question adds to a summary
asking:
  file: null # EitherOr's news.jsonl or chats.jsonl, or a list
  preset: default
  calibration: null # a gate.json to use
  calibrate: false # true fits the gates on the dev split and writes gate.json
  band: [0.2, 0.35] # the share of sources that a fitted gate may ask about
  ent_score_sources: 5 # the paper's EntScore takes minutes a source
  ent_score_model: cross-encoder/nli-deberta-v3-large
  judge:
    model: facebook/bart-large-mnli
    embedder: sentence-transformers/all-MiniLM-L6-v2
    passages: 3
