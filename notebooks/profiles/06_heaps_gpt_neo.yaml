# quick holds every default. The others list what they change.
quick:
  corpus: sotu
  limit: 150
  seed: 0
  first_rows: false
  models: [EleutherAI/gpt-neo-125m]
  temperature: 1.0
  top_k: 0
  top_p: 1.0
  prompt_words: 5
  padding: 0
  bucket: 16
  max_tokens: 1024
  batch_size: 128
  rule: delete_punctuation
  scheduler: null
ci: {limit: 30, max_tokens: 48}
recorded: {corpus: ohsumed, limit: 4000}
colab: {corpus: pubmed, limit: 5000, first_rows: true}
paper:
  corpus: pubmed
  limit: 500000
  first_rows: true
  models: [EleutherAI/gpt-neo-125m, EleutherAI/gpt-neo-1.3B, EleutherAI/gpt-neo-2.7B]
