# quick holds every default. The others list what they change.
quick:
  corpus: sotu
  limit: 2500
  seed: 0
  sizes: [300, 650, 1400, 3000, 6500, 14000, 30000]
  shares: [0.0625, 0.25, 1]
  boundaries: [word, none]
  arms:
    5-gram: {}
    transformer: {model: transformer, shares: [0.25], boundaries: [word]}
  only: []
  work: 100000
  layers: 1
  width: 32
  context: 32
  dropout: 0.0
  batch_size: 32
  learning_rate: 0.01
  matrix_rate: 0.02
ci: {limit: 400, sizes: [300, 650, 1400]}
recorded:
  corpus: imdb
  limit: null
  # This transformer needs a GPU. A CPU can train the small one below.
  work: 15000000
  layers: 4
  width: 256
  context: 256
  dropout: 0.0
  batch_size: 32
  learning_rate: 0.004
  matrix_rate: 0.01
  arms:
    imdb: {split: train}
    ohsumed: {corpus: ohsumed}
    English novel: {name: Moby-Dick, corpus: $TOKENLAWS_DATA/books/en_moby_dick.txt, unit: paragraph}
    German novel: {name: Buddenbrooks, corpus: $TOKENLAWS_DATA/books/de_buddenbrooks.txt, unit: paragraph}
    French novel: {name: Madame Bovary, corpus: $TOKENLAWS_DATA/books/fr_madame_bovary.txt, unit: paragraph}
    Russian novel: {name: Fathers and Sons, corpus: $TOKENLAWS_DATA/books/ru_ottsy_i_deti.txt, unit: paragraph}
    Chinese novel: {name: Red Chamber, corpus: $TOKENLAWS_DATA/books/zh_hongloumeng.txt, unit: paragraph}
    within words: &transformer {split: train, model: transformer, boundaries: [word], shares: [1], work: 10000000}
    across spaces: {<<: *transformer, boundaries: [none]}
    # A second seed covers the first one's best sizes.
    within words, second seed: {<<: *transformer, model_seed: 1, sizes: [6500, 14000, 30000]}
    across spaces, second seed: {<<: *transformer, boundaries: [none], model_seed: 1, sizes: [1400, 3000, 6500]}
    small, within words: &small
      {split: train, model: transformer, boundaries: [word], shares: [0.0625], work: 300000,
       layers: 2, width: 64, context: 64, batch_size: 64, learning_rate: 0.01, matrix_rate: 0.02}
    small, across spaces: {<<: *small, boundaries: [none]}
    small, within words, second seed: {<<: *small, model_seed: 1, sizes: [3000, 6500]}
    small, across spaces, second seed: {<<: *small, boundaries: [none], model_seed: 1, sizes: [1400, 3000]}
colab:
  corpus: imdb
  limit: 12500
  work: 15000000
  layers: 4
  width: 256
  context: 256
  learning_rate: 0.004
  matrix_rate: 0.01
  arms:
    5-gram: {}
    transformer: {model: transformer, shares: [1]}
paper:
  corpus: imdb
  limit: null
  work: 60000000
  layers: 6
  width: 384
  context: 256
  dropout: 0.1
  learning_rate: 0.004
  matrix_rate: 0.01
  arms:
    5-gram: {}
    transformer: {model: transformer}
    second seed: {model: transformer, model_seed: 1}
