owner: Finance team
domain: Payments
entities:
  payment:
    meaning: A payment by a customer.
    columns:
      id: &open {personal: none}
      seq: *open
      day: *open
      amount: {meaning: What was paid., personal: none}
      currency: *open
  settlement:
    columns: {reference: *open, note: {personal: direct}, day: *open, gross: *open, currency: *open}
  shop:
    columns: {id: *open, town: *open}
  refund:
    columns: {id: *open, payment_id: *open, changed_at: *open, amount: *open}
