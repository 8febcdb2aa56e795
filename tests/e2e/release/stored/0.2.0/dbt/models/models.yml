models:
  - name: fct_payment
    config:
      materialized: table
      meta:
        grain: payment_id
        table_reason: It is queried often.
        mirrors: {table: payment, key: {payment_id: id}, amounts: amount}
  - name: daily
    config:
      materialized: table
      meta:
        grain: [day, currency]
        table_reason: Dashboards read it.
        sums: {table: fct_payment, by: day, rows: payments, amounts: {takings: amount}}
