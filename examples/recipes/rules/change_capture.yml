source: change_capture
entities:
  subscription:
    key: [subscription_id]
    version: committed_at
    period: false    # a price in force belongs to no month
    deleted_when: op = 'D'
    currency: {code: GBP}
    file:
      header: [op, committed_at, subscription_id, plan, price, ends_on]
      nulls: ['\N']
      timezone: UTC
    columns:
      op: {type: text, allowed: [I, U, D], required: true}
      committed_at: timestamp
      subscription_id: integer
      plan: {type: text, required: true}
      price: {type: money, required: true}
      ends_on: date
