defaults:
  - /experiment_model/paper/tag_corrector
