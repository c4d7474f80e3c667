model: cross-encoder/nli-deberta-v3-large
embedder: sentence-transformers/all-MiniLM-L6-v2
passages: 5
