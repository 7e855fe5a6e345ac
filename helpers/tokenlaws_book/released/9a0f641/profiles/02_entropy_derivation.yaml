# quick repeats the chapter's parameters cell. The others list what they change.
quick:
  corpus: sotu
  limit: null
  seed: 0
  compare: []
  rule: words
  anchor: 500
ci: {limit: 1000}
recorded: &four
  corpus: 20newsgroups
  compare: [imdb, ag_news, sms_spam]
colab: *four
paper: *four
