# quick repeats the chapter's parameters cell. The others list what they change.
quick:
  corpus: sotu
  limit: null
  seed: 0
  compare: []
  rule: words
  rounds: 100
  repeats: 10
ci: {limit: 1000, rounds: 10, repeats: 2}
recorded: &four
  corpus: imdb
  compare: [20newsgroups, ag_news, sms_spam]
  rounds: 1000
  repeats: 30
colab: *four
paper: *four
