source: benchmark
entities:
  payment:
    key: [operator_id, payment_id]
    version: changed_at
    currency: {column: currency}
    columns:
      operator_id: text
      payment_id: text
      player_id: text
      changed_at: timestamp
      booked_on: date
      amount: {type: money, required: true, min: 0}
      fee: money
      currency: {type: text, allowed: [GBP, EUR, USD], required: true}
      status: {type: text, allowed: [captured, failed, pending]}
      attempts: integer
      is_first: boolean
      reference: text
    checks:
      - {name: fee_within_amount, expect: fee <= amount}
