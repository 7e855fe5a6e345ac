# quick repeats the chapter's parameters cell. The others list what they change.
quick:
  corpus: sotu
  limit: null
  seed: 0
  merges: 10000
  books: []
ci: {limit: 1000, merges: 500}
recorded:
  corpus: imdb
  merges: 50000
  books:
    - $TOKENLAWS_DATA/books/en_moby_dick.txt
    - $TOKENLAWS_DATA/books/de_buddenbrooks.txt
    - $TOKENLAWS_DATA/books/fr_madame_bovary.txt
    - $TOKENLAWS_DATA/books/ru_ottsy_i_deti.txt
    - $TOKENLAWS_DATA/books/zh_hongloumeng.txt
colab: {corpus: imdb, merges: 30000}
paper: {corpus: imdb, merges: 10000}
