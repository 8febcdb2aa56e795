# The shops' central database. Every id is a shop's own, so every key starts with it.
source: retail_postgres

pull:
  - &database
    kind: postgres
    connection: {secret: RETAIL_DATABASE}
    entity: shop
    table: retail.shop
  - {<<: *database, entity: terminal, table: retail.terminal}
  - {<<: *database, entity: cashier, table: retail.cashier}
  # A shop that was offline sends its rows on within a day, with the times at which they happened.
  - <<: *database
    entity: shift
    table: retail.shift
    incremental: {column: updated_at, overlap: 1d}
  - <<: *database
    entity: slip
    table: retail.slip
    incremental: {column: placed_at, overlap: 1d}
  - <<: *database
    entity: retail_bet
    table: retail.retail_bet
    incremental: {column: updated_at, overlap: 1d}
  - <<: *database
    entity: cash_movement
    table: retail.cash_movement
    incremental: {column: moved_at, overlap: 1d}
  - <<: *database
    entity: float_movement
    table: retail.float_movement
    incremental: {column: moved_at, overlap: 1d}

entities:
  shop:
    kind: snapshot
    key: [shop_id]
    columns:
      shop_id: {type: text, pattern: 'S\d{3}'}
      name: text
      country: {type: text, required: true, allowed: [GB, IE]}
      region: {type: text, required: true}
      currency: {type: text, required: true, allowed: [GBP, EUR]}

  terminal:
    kind: snapshot
    key: [shop_id, terminal_id]
    columns:
      shop_id: text
      terminal_id: integer
      kind: {type: text, required: true, allowed: [counter, self_service]}

  cashier:
    kind: snapshot
    key: [shop_id, cashier_id]
    columns:
      shop_id: text
      cashier_id: integer
      full_name: text       # personal data, which goes no further than Silver
      role: {type: text, required: true, allowed: [cashier, manager]}

  shift:
    key: [shop_id, shift_id]
    version: updated_at     # one when the till is opened, and one when it has been counted
    period: opened_at
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      shop_id: text
      shift_id: integer
      updated_at: timestamp
      cashier_id: integer
      opened_at: {type: timestamp, required: true}
      closed_at: timestamp
      opening_float: {type: money, required: true, min: 0}
      counted_close: {type: money, min: 0}
      currency: {type: text, allowed: [GBP, EUR]}
    checks:
      - {name: counted_when_closed, expect: (closed_at is null) = (counted_close is null)}
      - name: closes_within_a_day
        expect: closed_at is null or closed_at between opened_at and opened_at + interval 1 day

  slip:
    key: [shop_id, slip_id]
    period: placed_at
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      shop_id: text
      slip_id: integer
      terminal_id: integer
      shift_id: integer
      placed_at: {type: timestamp, required: true}
      total_stake: {type: money, required: true, min: 0, control: true}    # stakes live on the bets
      currency: {type: text, allowed: [GBP, EUR]}

  retail_bet:
    key: [shop_id, slip_id, bet_number]
    version: updated_at
    period: placed_at
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      shop_id: text
      slip_id: integer
      bet_number: integer
      updated_at: timestamp
      sport: text
      status: {type: text, required: true, allowed: [open, won, lost, void]}
      placed_at: {type: timestamp, required: true}
      settled_at: timestamp
      paid_at: timestamp    # when the customer came back for the winnings, or for a void stake
      stake: {type: money, required: true, min: 0}
      winnings: {type: money, min: 0}    # the whole return, stake included
      currency: {type: text, allowed: [GBP, EUR]}
    parents:
      - {entity: slip, columns: [shop_id, slip_id], missing: quarantine}
    checks:
      - {name: settled_unless_open, expect: (status = 'open') = (settled_at is null)}
      - {name: only_winners_win, expect: "(status = 'won') = (coalesce(winnings, 0) > 0)"}

  # Movements have no parents: the cash moved, whether or not its slip or shift ever arrives.
  cash_movement:
    key: [shop_id, movement_id]
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      shop_id: text
      movement_id: integer
      shift_id: {type: integer, required: true}
      slip_id: integer
      kind: {type: text, required: true, allowed: [sale, payout, refund]}
      moved_at: {type: timestamp, required: true}
      amount: {type: money, required: true}    # positive into the till
      currency: {type: text, allowed: [GBP, EUR]}
    checks:
      - {name: only_sales_come_in, expect: (kind = 'sale') = (amount > 0)}

  float_movement:
    key: [shop_id, movement_id]
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      shop_id: text
      movement_id: integer
      shift_id: integer
      bag_reference: text
      kind: {type: text, required: true, allowed: [top_up, safe_drop, banking]}
      moved_at: {type: timestamp, required: true}
      amount: {type: money, required: true}    # positive into the till; a banking leaves the safe
      currency: {type: text, allowed: [GBP, EUR]}
    checks:
      - {name: only_top_ups_come_in, expect: (kind = 'top_up') = (amount > 0)}
      - {name: shift_unless_banking, expect: (kind = 'banking') = (shift_id is null)}

business_checks:
  # The total printed on a slip, against the stakes of its bets. One system wrote both: no tolerance.
  slip_vs_bets:
    ours:
      from: silver.slip
      key: [shop_id, slip_id]
      amount: total_stake
      currency: currency
      day: placed_at        # in opening hours, the UTC date is the shop's too
    theirs:
      from: gold.fct_retail_bet
      key: [shop_id, slip_id]
      amount: stake
      currency: currency
      day: business_day
    per: shop_id
    tolerance: {amount: 0}
    causes:
      only_ours: SLIP_MISMATCH
      only_theirs: SLIP_MISMATCH
      theirs_less: SLIP_MISMATCH
      theirs_more: SLIP_MISMATCH

  # What should be in the till, against what the cashier counted.
  cash_vs_shift:
    ours:
      from: recon.till_entries
      where: kind <> 'count'
      key: [shop_id, shift_id]
      amount: amount
      currency: currency
      day: business_day
      upstream: [shift, cash_movement, float_movement]
    theirs:
      from: gold.fct_shift
      where: is_closed
      key: [shop_id, shift_id]
      amount: counted_close
      currency: currency
      day: business_day
    per: shop_id
    tolerance: {amount: 5}
    causes: {only_ours: SHIFT_NOT_CLOSED, theirs_less: CASH_SHORT, theirs_more: CASH_OVER}

  # The bags that left the shops, against the bank's credits.
  banking_vs_bank:
    ours:
      from: gold.fct_float_movement
      where: kind = 'banking'
      key: bag_reference
      amount: -amount
      currency: currency
      day: business_day
    theirs:
      from: gold.fct_bank_line
      where: account like 'RETAIL-%'
      key: {column: narrative, extract: 'BAG-S\d{3}-\d{8}'}
      amount: amount
      currency: currency
      day: business_day
    due: {business_days: 2}
    causes: {not_due: IN_TRANSIT, only_ours: MISSING_IN_BANK, only_theirs: UNIDENTIFIED_BANK_LINE}

# Lines that are rightly in no business check.
coverage:
  recon.till_entries:
    counts, which are the other side: kind = 'count'
  gold.fct_shift:
    open shifts, whose tills are breaks already: not is_closed
  gold.fct_float_movement:
    cash that stays in the shop: kind <> 'banking'
