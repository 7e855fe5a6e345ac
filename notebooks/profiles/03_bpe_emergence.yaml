# quick gives every parameter its default. The others list what they change.
quick:
  corpus: sotu
  limit: 3000
  seed: 0
  merges: 10000
  subset: 1000
  sizes: [250, 1000]
  draws: 2
ci: {limit: 1000, merges: 500, subset: 100, sizes: [100]}
recorded:
  <<: &full
    corpus: imdb
    limit: null
    sizes: [250, 500, 1000, 2000, 5000, 10000, 25000]
    draws: 5
  merges: 50000
colab: {<<: *full, merges: 30000}
paper: {<<: *full, merges: 10000}
