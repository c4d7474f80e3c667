checkpoint: ??? # an editor's folder; its factmend.json is rewritten
file: ??? # a labelled .jsonl or .jsonl.gz file, a folder of them, or a list
split: null # only the rows of this split, such as dev
limit: null # at most this many rows of each file
max_clean_changed: 2.0 # percent
device: null
