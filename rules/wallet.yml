source: wallet_api

pull:
  - &api
    kind: rest
    entity: operator
    url: https://wallet.example.com/v1/operators
    auth:
      kind: oauth
      token_url: https://login.example.com/oauth/token
      client_id: weir
      client_secret: {secret: WALLET_CLIENT_SECRET}
    records: data
    total: meta.total
    paging: {kind: cursor, param: cursor, next: meta.next}
  - <<: *api
    entity: player
    url: https://wallet.example.com/v1/players
  - <<: *api
    entity: wallet_txn
    url: https://wallet.example.com/v1/transactions
    incremental: {column: posted_at, param: since, overlap: 1h}
  - <<: *api
    entity: wallet_balance
    url: https://wallet.example.com/v1/balances
    incremental: {column: balance_on, param: since, overlap: 1d, format: date}

entities:
  operator:
    kind: snapshot
    key: [operator_id]
    columns:
      operator_id: text
      name: text
      currency: {type: text, required: true, pattern: '[A-Z]{3}'}
      time_zone: {type: text, required: true}
      cutoff_hours: {type: integer, required: true, min: 0, max: 12}    # 4: its day starts at 04:00
      duty_rate: {type: decimal, scale: 4, required: true, min: 0, max: 1}

  player:
    kind: snapshot
    key: [operator_id, player_id]
    columns:
      operator_id: text
      player_id: text
      full_name: text             # personal data, which Gold leaves out
      email: text                 # the same
      country: {type: text, pattern: '[A-Z]{2}'}
      currency: {type: text, pattern: '[A-Z]{3}'}
      tier: {type: text, allowed: [standard, gold, vip]}

  wallet_txn:
    key: [operator_id, txn_id]
    period: booked_on
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      operator_id: text
      txn_id: text
      player_id: {type: text, required: true}
      pocket: {type: text, required: true, allowed: [cash, bonus]}
      posted_at: {type: timestamp, required: true}
      booked_on: {type: date, required: true}     # the day whose closing balance includes it
      product: {type: text, required: true, allowed: [casino, sportsbook, payment, promotion]}
      provider: text              # of a casino round
      reference: {type: text, required: true}     # the round, bet, payment or campaign
      kind:
        type: text
        required: true
        allowed: [stake, win, void, deposit, withdrawal, refund, chargeback, grant]
      currency: {type: text, allowed: [GBP, EUR, CAD]}
      amount: {type: money, required: true}       # positive when the player gains

  # Sent for the days on which a pocket moved.
  wallet_balance:
    key: [operator_id, player_id, pocket, balance_on]
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      operator_id: text
      player_id: text
      pocket: {type: text, allowed: [cash, bonus]}
      balance_on: date
      currency: {type: text, allowed: [GBP, EUR, CAD]}
      closing_balance: {type: money, required: true}

business_checks:
  # A day's postings must carry each pocket from its last closing balance to the new one.
  wallet_roll_forward:
    ours:
      from: gold.fct_wallet_txn
      key: [operator_id, player_id, pocket, booked_on]
      amount: amount
      currency: currency
      day: booked_on
    theirs:
      from: recon.balance_movements
      key: [operator_id, player_id, pocket, balance_on]
      amount: amount
      currency: currency
      day: balance_on
      upstream: wallet_balance
    per: operator_id
    causes:
      only_ours: BALANCE_BREAK
      only_theirs: BALANCE_BREAK
      theirs_less: BALANCE_BREAK
      theirs_more: BALANCE_BREAK
