# Builds the EitherOr benchmark.
defaults:
  - data/corpus@news: cnn
  - data/corpus@chats: samsum
  - judges/reader@reader
  - _self_

news:
  splits: {test: test}
dir: ${oc.env:FACTMEND_DATA,null}
spacy_model: en_core_web_sm
limit: null # at most this many sources of each kind and split
device: null
output: prepared/either_or
