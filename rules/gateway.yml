source: gateway_api

pull:
  - &api
    kind: rest
    entity: settlement_line
    url: https://gateway.example.com/v1/settlements
    auth: {kind: basic, user: weir, password: {secret: GATEWAY_PASSWORD}}
    records: data
    total: meta.total
    paging: {kind: page, first: 1}
    incremental: {column: settled_on, param: since, overlap: 3d, format: date}
  - <<: *api
    entity: payout
    url: https://gateway.example.com/v1/payouts
    incremental: {column: paid_on, param: since, overlap: 3d, format: date}

entities:
  # One payment may be settled in several lines.
  settlement_line:
    key: [gateway, batch, line]
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      gateway: text
      batch: text
      line: integer
      gateway_reference: text
      settled_on: {type: date, required: true}
      currency: {type: text, allowed: [GBP, EUR, CAD]}
      gross: {type: money, required: true}        # negative when money goes back to a player
      fee: {type: money, required: true, min: 0}
      net: {type: money, required: true}
    checks:
      - {name: net_is_gross_less_fee, expect: net = gross - fee}

  # A batch's net in one currency, less `reserve`, plus `adjustment`.
  payout:
    key: [gateway, payout_id]
    period: paid_on
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      gateway: text
      payout_id: text
      batch: {type: text, required: true}
      paid_on: {type: date, required: true}
      value_on: {type: date, required: true}
      bank_reference: {type: text, required: true}
      currency: {type: text, allowed: [GBP, EUR, CAD]}
      reserve: {type: money, required: true}      # withheld less released: a receivable, not a fee
      adjustment: {type: money, required: true}
      paid: {type: money, required: true}

business_checks:
  payment_vs_settlement:
    ours:
      from: gold.fct_payment
      where: status = 'completed'
      key: [gateway, gateway_reference]
      amount: signed_amount
      currency: currency
      day: business_day
    theirs:
      from: gold.fct_settlement_line
      key: [gateway, gateway_reference]
      amount: gross
      currency: currency
      day: business_day
    per: gateway
    due: {business_days: 2}
    causes:
      not_due: SETTLEMENT_NOT_DUE
      only_ours: SETTLEMENT_OVERDUE
      only_theirs: UNKNOWN_SETTLEMENT
      theirs_less: PARTIAL_SETTLEMENT

  payout_vs_bank:
    ours:
      from: gold.fct_payout
      key: bank_reference
      amount: paid
      currency: currency
      day: business_day
      per: gateway
    theirs:
      from: gold.fct_bank_line
      where: account like 'ONLINE-%'
      key: {column: narrative, extract: 'PO-\d+'}
      amount: amount
      currency: currency
      day: business_day
    due: {business_days: 2}
    causes:
      not_due: IN_TRANSIT
      only_ours: MISSING_IN_BANK
      only_theirs: UNIDENTIFIED_BANK_LINE
