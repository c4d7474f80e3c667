defaults:
  - /experiment_model/paper/generative_tag_identifier
