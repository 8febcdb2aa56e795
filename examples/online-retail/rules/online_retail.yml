source: online_retail

# Chen, D. (2012). Online Retail II. UCI Machine Learning Repository. CC BY 4.0.
pull:
  entity: transaction_line
  url: https://archive.ics.uci.edu/static/public/502/online+retail+ii.zip
  bytes: 45622418
  sha256: 572e36277c2390fbfde10664750731e0a86f55e33470d91919085f0408e67bfb
  member: online_retail_II.xlsx
  rows: 1067371

entities:
  transaction_line:
    # Lines have no key, and both sheets of the workbook hold 1 to 9 December 2010.
    # A line that two sheets or files share counts once. A repeat inside one is a real line.
    kind: lines
    files_overlap: true
    currency: {code: GBP}

    columns:
      invoice: {type: text, required: true}
      invoiced_at: {type: timestamp, required: true, from: InvoiceDate}
      stock_code_as_sent: {type: text, required: true, from: StockCode}
      description: text
      quantity: {type: integer, required: true}
      price: {type: money, scale: 3, required: true}    # a few prices are 0.001
      customer_id: integer                              # empty on a fifth of the lines
      country: {type: text, required: true}

      stock_code:
        type: text
        compute: upper(stock_code_as_sent)              # 85123a is 85123A
      amount:
        type: money
        scale: 3
        compute: quantity * price
      # The invoice decides before the quantity does: a cancellation can have a positive one.
      # A prefix that we have never seen is quarantined, and not taken for a sale.
      line_type:
        type: text
        allowed: [sale, cancellation, stock_adjustment, bad_debt]
        compute: >-
          case
            when invoice ilike 'C%' then 'cancellation'
            when invoice ilike 'A%' then 'bad_debt'
            when left(invoice, 1) not between '0' and '9' then 'unknown'
            when quantity <= 0 then 'stock_adjustment'
            else 'sale'
          end

    checks:
      # These two hold whatever a file says. They stop a careless change to `compute`.
      - name: amount_is_quantity_times_price
        expect: amount = quantity * price
        severity: error
      - name: sale_quantity_is_positive
        expect: line_type <> 'sale' or quantity > 0
        severity: error
      # Usually an item that was scanned twice, so it is kept. A sudden rise is worth a look.
      - name: no_exact_duplicate_lines
        expect: _occurrence = 1
        severity: warn

    max_quarantined_percent: 5
