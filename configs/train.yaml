defaults:
  - _self_
  - model: joint_identifier
  - data: samsum
  - trainer: default
  - experiment: null
  - optional experiment_model: ${experiment}/${model} # what the experiment sets for this model alone

start_from: null # a checkpoint to go on from, or `shipped`; null starts from the base model
output: null # the run's folder; by default runs/<model>-<data>-<hash of the settings>
budget_minutes: 30 # training stops here, or at trainer.max_epochs if that comes first
save_every_minutes: 3
seed: 0
