# quick gives every parameter its default. The others list what they change.
quick:
  corpus: sotu
  limit: null
  seed: 0
  compare: []
  rule: auto
  anchor: 500
  subset: 2000
  subset_rule: whitespace
  sizes: [250, 1000, 2000, 4000]
  draws: 3
ci: {limit: 1000, subset: 400, sizes: [400], draws: 2}
recorded: &four
  rule: words
  corpus: 20newsgroups
  compare: [imdb, ag_news, sms_spam]
  sizes: [250, 500, 1000, 2000, 5000, 10000]
  draws: 5
colab: *four
paper: *four
