source: payments_api

pull:
  - kind: rest
    entity: payment
    url: https://payments.example.com/v1/payments
    auth: {kind: token, token: {secret: PAYMENTS_TOKEN}}
    records: data
    paging: {kind: link, next: meta.next}
    incremental: {column: paid_at, param: since, overlap: 1h}

entities:
  payment:
    key: [operator_id, payment_id]
    currency: {column: currency}
    expected: {every: day, grace_hours: 12}
    columns:
      operator_id: text
      payment_id: text
      player_id: {type: text, required: true}
      kind: {type: text, required: true, allowed: [deposit, withdrawal, refund, chargeback]}
      status: {type: text, required: true, allowed: [completed, declined]}
      paid_at: {type: timestamp, required: true}
      gateway: {type: text, required: true}
      gateway_reference: text
      currency: {type: text, allowed: [GBP, EUR, CAD]}
      amount: {type: money, required: true, min: 0}     # `kind` gives the direction

business_checks:
  payment_vs_wallet:
    ours:
      from: gold.fct_payment
      where: status = 'completed'
      key: [operator_id, payment_id]
      amount: signed_amount
      currency: currency
      day: business_day
    theirs:
      from: gold.fct_wallet_txn
      where: product = 'payment'
      key: [operator_id, reference]
      amount: amount
      currency: currency
      day: business_day
      upstream: {entity: wallet_txn, where: product = 'payment'}
    per: operator_id
    causes:
      only_ours: MISSING_IN_WALLET
      only_theirs: MISSING_IN_PRODUCT
      theirs_repeated: DUPLICATE_POSTING

# Lines that are rightly in no business check.
coverage:
  gold.fct_payment:
    declined payments: status = 'declined'
