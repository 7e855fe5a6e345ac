# quick holds every default. The others list what they change.
quick:
  corpus: sotu
  limit: 60
  seed: 0
  model: EleutherAI/gpt-neo-125m
  instruction: null
  temperatures: [0.6, 1.0]
  max_tokens: 64
  arms: {main: {}}
  only: []
  human_limit: 2000
  shortest: 20
  controls: 2
  other: null
  precision: auto
  batch_size: 64
  scheduler: null
ci: {limit: 16, max_tokens: 32, controls: 1, human_limit: 200}
recorded:
  corpus: ohsumed
  human_limit: 5000
  shortest: 100
  max_tokens: 128
  controls: 10
  other: sotu
  precision: bfloat16
  batch_size: 128
  # Each limit gives over 50,000 words. Each middle temperature is where the outer two crossed.
  arms:
    Pythia 70M:
      {model: EleutherAI/pythia-70m, precision: float32, limit: 630, temperatures: [0.65, 0.84, 0.9]}
    SmolLM2 135M: {model: HuggingFaceTB/SmolLM2-135M, limit: 700, temperatures: [0.6, 0.71, 0.85]}
    SmolLM2 135M chat:
      model: HuggingFaceTB/SmolLM2-135M-Instruct
      instruction: "Continue this text: {opening}"
      limit: 580
      temperatures: [0.8, 0.88, 1.05]
  only: [Pythia 70M, SmolLM2 135M, SmolLM2 135M chat, stories, alpaca_eval]
colab:
  corpus: pubmed
  limit: 400
  human_limit: 5000
  shortest: 100
  max_tokens: 192
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
  instruction: "Continue this text: {opening}"
  temperatures: [0.7, 0.9, 1.1]
  other: sotu
paper:
  corpus: pubmed
  limit: 2000
  human_limit: 20000
  shortest: 100
  max_tokens: 512
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
  instruction: "Continue this text: {opening}"
  temperatures: [0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2]
  controls: 10
