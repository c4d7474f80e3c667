kind: tag_corrector
base: facebook/bart-base
revision: null
lora_rank: 0 # 0 tunes the whole model
freeze_embeddings: true
dropout: 0.0
max_tokens: 512
max_summary_tokens: 128
batch_size: 8
learning_rate: 1.0e-4
weight_decay: 0.01
warmup: 0.05
label_smoothing: 0.0
false_flags: 0.2
beams: 1
edit_threshold: 0.5
