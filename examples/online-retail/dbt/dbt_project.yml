name: online_retail
profile: lakeweir

# weir generates models/weir/ and macros/weir/ from the rules. Everything else is written by hand.

models:
  online_retail:
    silver:
      +schema: silver
      +materialized: table
    gold:
      +materialized: table

seeds:
  +schema: seeds
  +full_refresh: true

flags:
  send_anonymous_usage_stats: false
