source: sportsbook_api

pull:
  - &api
    kind: rest
    entity: sports_bet
    url: https://sportsbook.example.com/v1/bets
    auth: {kind: token, token: {secret: SPORTSBOOK_TOKEN}, header: X-Api-Key}
    records: data
    paging: link
    incremental: {column: updated_at, param: since, overlap: 1h}
  - <<: *api
    entity: bet_leg
    url: https://sportsbook.example.com/v1/legs
    # A leg has no time of its own, but nobody can bet on an event that is over.
    incremental: {column: event_on, param: since, overlap: 1d, format: date}

entities:
  sports_bet:
    key: [operator_id, bet_id]
    version: updated_at
    period: placed_at
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      operator_id: text
      bet_id: text
      player_id: {type: text, required: true}
      status: {type: text, required: true, allowed: [placed, won, lost, void, cashed_out]}
      placed_at: {type: timestamp, required: true}
      settled_at: timestamp       # or voided
      updated_at: timestamp
      currency: {type: text, allowed: [GBP, EUR, CAD]}
      stake: {type: money, required: true, min: 0}
      free_bet_stake: {type: money, required: true, min: 0}
      payout: {type: money, required: true, min: 0}     # a void's returned stake is no payout
    checks:
      - {name: closed_at_a_time, expect: status = 'placed' or settled_at is not null}
      - {name: settled_after_placed, expect: settled_at >= placed_at}
      - {name: only_winners_are_paid, expect: "payout = 0 or status in ('won', 'cashed_out')"}

  bet_leg:
    key: [operator_id, bet_id, leg]
    period: event_on        # without it, every close would keep all the legs
    expected: {every: day, grace_hours: 12}
    columns:
      operator_id: text
      bet_id: text
      leg: {type: integer, min: 1}
      event_id: {type: text, required: true}
      event_on: {type: date, required: true}
      market: {type: text, required: true}
      odds: {type: decimal, scale: 3, required: true, min: 1}
    parents:
      - {entity: sports_bet, columns: [operator_id, bet_id], missing: quarantine}

business_checks:
  sportsbook_vs_wallet:
    ours:
      from: recon.sportsbook_movements
      key: [operator_id, bet_id, kind]
      amount: amount
      currency: currency
      day: business_day
      upstream: {entity: sports_bet, key: [operator_id, bet_id]}
    theirs:
      from: gold.fct_wallet_txn
      where: product = 'sportsbook'
      key: [operator_id, reference, kind]
      amount: amount
      currency: currency
      day: business_day
      upstream: {entity: wallet_txn, where: product = 'sportsbook'}
    per: operator_id
    causes:
      only_ours: MISSING_IN_WALLET
      only_theirs: MISSING_IN_PRODUCT
      theirs_repeated: DUPLICATE_POSTING
