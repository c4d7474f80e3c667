kind: editor
base: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
revision: null
lora_rank: 16
freeze_embeddings: true
dropout: 0.0
max_tokens: 512
max_summary_tokens: 96
batch_size: 8
learning_rate: 6.0e-4
weight_decay: 0.01
warmup: 0.04
types: [entity, pronoun, verb, noun, number, negation, other]
tag_weight: 5.0
action_weight: 0.5
flag_threshold: 0.5
span_threshold: 0.5
edit_threshold: 0.5
