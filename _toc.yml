format: jb-book
root: book/intro
parts:
  - caption: "Paper B: Zipf's law and tokens"
    numbered: 1
    chapters:
      - file: notebooks/01_zipf_primer
      - file: notebooks/02_entropy_derivation
      - file: notebooks/03_bpe_emergence
      - file: notebooks/04_transformer_entropies
      - file: notebooks/05_attention_iid
  - caption: "Paper H: Heaps' law"
    numbered: 1
    chapters:
      - file: notebooks/06_heaps_gpt_neo
      - file: notebooks/07_what_moves_heaps
  - caption: Using the laws
    numbered: 1
    chapters:
      - file: notebooks/08_your_own_corpus
      - file: notebooks/09_how_many_words
      - file: notebooks/10_vocabulary_size
  - caption: The evidence
    chapters:
      - file: book/scorecard
      - file: book/evidence/01_zipf_primer
      - file: book/evidence/02_entropy_derivation
      - file: book/evidence/03_bpe_emergence
      - file: book/evidence/04_transformer_entropies
      - file: book/evidence/05_attention_iid
      - file: book/evidence/06_heaps_gpt_neo
      - file: book/evidence/07_what_moves_heaps
      - file: book/evidence/08_your_own_corpus
      - file: book/evidence/09_how_many_words
      - file: book/evidence/10_vocabulary_size
  - caption: Reference
    chapters:
      - file: book/running
      - file: book/report
      - file: book/tokenisers
      - file: book/corpora
      - file: book/generation
      - file: book/storage
      - file: book/glossary
      - file: book/api
      - file: book/benchmarks
      - file: book/status
      - file: book/maintaining
      - file: book/bibliography
