# quick holds every default. The others list what they change.
quick:
  corpus: sotu
  limit: 30000
  seed: 0
  others: []
  spectra: []
  factors: [2, 10, 100]
  draws: 3
ci: {limit: 1500, draws: 1, factors: [2, 10]}
recorded:
  corpus: ohsumed
  limit: null
  others:
    - 20newsgroups
    - ag_news
    - human_vs_llm
    - imdb
    - pubmed_bacteria_lowercase
    - pubmed_cohen2006
    - sms_spam
    - sotu
    - $TOKENLAWS_DATA/books/de_buddenbrooks.txt
    - $TOKENLAWS_DATA/books/en_moby_dick.txt
    - $TOKENLAWS_DATA/books/fr_madame_bovary.txt
    - $TOKENLAWS_DATA/books/ru_ottsy_i_deti.txt
    - $TOKENLAWS_DATA/books/zh_hongloumeng.txt
  spectra: [$TOKENLAWS_DATA/reference/Brown.spc.txt]
  unit: paragraph
  factors: [2, 10, 30, 100]
colab: {corpus: imdb, limit: null, others: [20newsgroups, ag_news, sms_spam]}
paper: {corpus: pubmed, limit: 500000}
