source: books
entities:
  payment:
    key: id
    version: seq
    currency: {column: currency}
    expected: {every: day, grace_hours: 12, since: 2026-06-01, until: 2026-06-01}
    columns:
      id: text
      seq: integer
      day: date
      amount: {type: money, from: [amount, amt]}
      currency: {type: text, allowed: [GBP, EUR]}
    checks:
      - {name: positive, expect: amount > 0, severity: warn}
  settlement:
    kind: lines
    files_overlap: true
    currency: {column: currency}
    file: {encoding: cp1252, decimal_mark: ",", date_order: dmy}
    columns: {reference: text, note: text, day: date, gross: money, currency: text}
  shop:
    kind: snapshot
    key: id
    columns: {id: text, town: text}
  refund:
    key: id
    version: changed_at
    currency: {code: GBP}
    columns: {id: text, payment_id: text, changed_at: timestamp, amount: money}
    parents:
      - {entity: payment, columns: payment_id}
pull:
  - kind: rest
    entity: refund
    url: http://127.0.0.1:38347/refunds
    records: data
    paging: none
    incremental: {column: changed_at, param: since, overlap: 1h}
business_checks:
  settled:
    ours: {from: gold.fct_payment, key: payment_id, amount: amount, currency: currency, day: day}
    theirs: {from: silver.settlement, key: reference, amount: gross, currency: currency, day: day}
    due: {business_days: 2}
    causes: {only_ours: SETTLEMENT_OVERDUE}
