seeds:
  - name: non_product_codes
    description: >
      Stock codes under which the shop books something other than goods, judged from their
      descriptions. Gift vouchers are known by their prefix, in dim_product.
    config:
      column_types: {stock_code: string, category: string}

  - name: simulated_campaigns
    description: SIMULATED. The retailer published no marketing data; every row is made up.
    config:
      column_types: {starts_on: date, ends_on: date, daily_spend: "decimal(18, 2)"}
