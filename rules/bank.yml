# Nothing to pull: the bank drops each statement into landing, with its manifest.
source: bank_file

entities:
  bank_line:
    key: [account, statement, line]
    period: booked_on
    currency: {column: currency}
    expected: {every: business_day, grace_hours: 12, senders: [online-*, retail-*]}
    columns:
      account: text         # gateways pay into ONLINE-<currency>, and shops into RETAIL-<currency>
      statement: text
      line: integer
      booked_on: {type: date, required: true}
      value_on: {type: date, required: true}
      amount: {type: money, required: true}
      currency: {type: text, required: true, pattern: '[A-Z]{3}'}
      narrative: text       # a reference, if there is one, is somewhere in here
