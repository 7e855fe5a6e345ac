# quick gives every parameter its default. The others list what they change.
quick:
  corpus: sotu
  limit: null
  seed: 0
  merges: 10000
  books: []
  subset: 1000
  sizes: [250, 1000, 4000]
  draws: 2
  scheme_depths: [1000, 10000]
ci: {limit: 1000, merges: 500, subset: 100, sizes: [100], scheme_depths: [100, 500]}
recorded:
  <<: &full
    corpus: imdb
    sizes: [250, 500, 1000, 2000, 5000, 10000, 25000]
    draws: 5
    scheme_depths: [100, 300, 1000, 3000, 10000]
  merges: 50000
  books:
    - $TOKENLAWS_DATA/books/en_moby_dick.txt
    - $TOKENLAWS_DATA/books/de_buddenbrooks.txt
    - $TOKENLAWS_DATA/books/fr_madame_bovary.txt
    - $TOKENLAWS_DATA/books/ru_ottsy_i_deti.txt
    - $TOKENLAWS_DATA/books/zh_hongloumeng.txt
colab: {<<: *full, merges: 30000}
paper: {<<: *full, merges: 10000}
