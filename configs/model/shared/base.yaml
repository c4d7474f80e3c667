revision: null
lora_rank: 0 # 0 tunes the whole model
frozen_layers: 0 # the lowest layers, which get no LoRA
freeze_embeddings: true
dropout: 0.0 # on a CPU it costs a third of each step
max_tokens: 512
max_summary_tokens: 128
weight_decay: 0.01
warmup: 0.05
