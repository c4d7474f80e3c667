defaults:
  - corruption: default

dir: ${oc.env:FACTMEND_DATA,null} # a folder of <corpus>/<split>.jsonl[.gz]; null reads the Hugging Face hub
spacy_model: en_core_web_sm
max_rows: null
validation_rows: 300
fresh_each_epoch: true
drop_long: false
