# The start of the validation split, which public summarizers were not tuned on.
name: cnn
hub: abisee/cnn_dailymail
hub_config: 3.0.0
source_column: article
summary_column: highlights
splits: {train: validation}
first_rows: 500
