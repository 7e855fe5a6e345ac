# quick gives every parameter its default. The others list what they change.
quick:
  corpus: sotu
  limit: null
  seed: 0
  compare: []
  rule: auto
  rounds: 100
  sizes: [250, 1000, 4000]
  draws: 3
ci: {limit: 1000, rounds: 10, sizes: [250], draws: 2}
recorded: &four
  rule: words
  corpus: imdb
  compare: [20newsgroups, ag_news, sms_spam]
  rounds: 1000
  sizes: [250, 500, 1000, 2000, 5000, 10000, 25000]
  draws: 5
colab: *four
paper: *four
