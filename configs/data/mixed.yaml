# Chats, spoken dialogues and some news, with every kind of error.
defaults:
  - both
  - corpus/cnn@corpora.cnn
  - override corruption: broad
  - _self_

name: mixed
corpora:
  samsum: {max_source_characters: 1100}
  dialogsum: {max_source_characters: 720}
