defaults:
  - corruption: default

dir: ${oc.env:FACTMEND_DATA,null} # a folder of <corpus>/<split>.jsonl[.gz]; null reads the Hugging Face hub
own: null # data=own sets the columns of a user's own rows
labelled: {} # rows whose errors are given, not made by rule
corpus_share: 1.0 # of the corpora's pairs, drawn anew for each epoch
spacy_model: en_core_web_sm
max_rows: null
validation_rows: 300
fresh_each_epoch: true
drop_long: false
