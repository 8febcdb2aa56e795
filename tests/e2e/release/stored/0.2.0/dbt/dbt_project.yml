name: books
profile: lakeweir

# weir generates models/weir/ and macros/weir/ from the rules. Everything else here is yours:
# a model goes to the gold schema, unless it names another.

seeds:
  +schema: seeds
  +full_refresh: true

flags:
  send_anonymous_usage_stats: false
