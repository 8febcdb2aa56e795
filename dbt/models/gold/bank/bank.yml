models:
  - name: fct_bank_line
    description: What the banks say came in and went out.
    config:
      materialized: incremental
      meta:
        grain: [account, statement, line]
        table_reason: Both bank reconciliations read it.
        days: {column: business_day, follows: {bank_line: booked_on}}
        mirrors: {table: bank_line, key: [account, statement, line], amounts: amount}
