reports:
  books:
    summaries: [daily]
