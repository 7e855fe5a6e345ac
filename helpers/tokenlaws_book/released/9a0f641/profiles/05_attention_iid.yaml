# quick repeats the chapter's parameters cell. The others list what they change.
quick:
  corpus: sotu
  limit: 5000
  seed: 0
  depths: [30, 100, 300]
  word_depths: []
  layers: 2
  width: 64
  heads: 4
  context: 64
  epochs: 1
  longer_epochs: 0
  batch_size: 16
  learning_rate: 0.005
  control_stop: 0.2
  held_out: 200
  cutoff: 5
  lags: [1, 2, 3, 4, 6, 8, 12, 16]
ci: {limit: 500, depths: [10, 50], longer_epochs: 2, layers: 1, width: 32, context: 32, held_out: 20, lags: [1, 2]}
recorded: &table_1
  corpus: imdb
  limit: 11500
  depths: [100, 1000, 10000]
  word_depths: [10000]
  layers: 6
  width: 256
  context: 128
  longer_epochs: 3
  batch_size: 8
  learning_rate: 0.001
  control_stop: 0.1
  held_out: 200
  lags: [1, 2, 3, 4, 6, 8, 12, 16, 24, 32]
colab: {<<: *table_1, limit: null, longer_epochs: 0, batch_size: 64, control_stop: 0.2}
paper: {<<: *table_1, limit: null, longer_epochs: 0, batch_size: 64, control_stop: 0.2, epochs: 10, held_out: 5000}
