# The model-written sources in data_prep/written, with a share of the corpora.
defaults:
  - mixed
  - labelled: written
  - _self_

name: written
corpus_share: 0.45
