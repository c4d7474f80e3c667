# The processes that share the rows, as for lightning.Trainer.
accelerator: auto
devices: 1
num_nodes: 1
strategy: auto
