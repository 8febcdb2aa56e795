source: casino_api

pull:
  - &api
    kind: rest
    entity: game
    url: https://casino.example.com/v1/games
    auth: {kind: token, token: {secret: CASINO_TOKEN}}
    records: data
    total: meta.total
    paging: {kind: cursor, param: cursor, next: meta.next}
  - <<: *api
    entity: casino_round
    url: https://casino.example.com/v1/rounds
    incremental: {column: updated_at, param: since, overlap: 1h}

entities:
  game:
    kind: snapshot
    key: [provider, game_id]
    columns:
      provider: text
      game_id: text
      title: text
      category: {type: text, required: true, allowed: [slots, table, live, instant]}
      theoretical_return: {type: decimal, scale: 4, min: 0, max: 1}

  casino_round:
    key: [operator_id, provider, round_id]
    version: updated_at
    period: placed_at
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      operator_id: text
      provider: text
      round_id: text
      player_id: {type: text, required: true}
      game_id: {type: text, required: true}
      status: {type: text, required: true, allowed: [open, settled, void]}
      placed_at: {type: timestamp, required: true}
      settled_at: timestamp       # or voided
      updated_at: timestamp
      currency: {type: text, allowed: [GBP, EUR, CAD]}
      cash_stake: {type: money, required: true, min: 0}
      bonus_stake: {type: money, required: true, min: 0}
      cash_win: {type: money, required: true, min: 0}
      bonus_win: {type: money, required: true, min: 0}
      jackpot_contribution: {type: money, required: true, min: 0}
    checks:
      - {name: closed_at_a_time, expect: status = 'open' or settled_at is not null}
      - {name: settled_after_placed, expect: settled_at >= placed_at}

business_checks:
  # Stake and win are items of their own. Netted, a round that broke even could go unposted unseen.
  casino_vs_wallet:
    ours:
      from: recon.casino_movements
      key: [operator_id, provider, round_id, kind]
      amount: amount
      currency: currency
      day: business_day
      upstream: {entity: casino_round, key: [operator_id, provider, round_id]}
    theirs:
      from: gold.fct_wallet_txn
      where: product = 'casino'
      key: [operator_id, provider, reference, kind]
      amount: amount
      currency: currency
      day: business_day
      upstream: {entity: wallet_txn, where: product = 'casino'}
    per: operator_id
    causes:
      only_ours: MISSING_IN_WALLET
      only_theirs: MISSING_IN_PRODUCT
      theirs_repeated: DUPLICATE_POSTING
