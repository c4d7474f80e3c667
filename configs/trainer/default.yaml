# Arguments of lightning.Trainer. Add any other with +trainer.NAME=VALUE.
accelerator: auto
devices: 1
num_nodes: 1
strategy: auto
precision: auto # bf16-mixed where the hardware has bf16, else 32-true
max_epochs: 10
max_steps: -1
max_time: null # takes the place of budget_minutes
accumulate_grad_batches: 1
gradient_clip_val: 1.0
val_check_interval: null # once an epoch; with a large corpus under a time budget, every five minutes
check_val_every_n_epoch: 1
limit_train_batches: null
limit_val_batches: null
num_sanity_val_steps: 0
log_every_n_steps: 10
fast_dev_run: false
deterministic: null
enable_progress_bar: true
enable_model_summary: false
