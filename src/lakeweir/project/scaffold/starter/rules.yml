# yaml-language-server: $schema=../.weir/schemas/rules.json
# One file for each source. `weir source add payment --from payments.csv` writes one for you.
# Or remove the # signs below, and describe your own file.
# Then: weir deliver payment payments.csv && weir run
#
# source: shop
# entities:
#   payment:
#     key: [payment_id]
#     version: changed_at            # of several rows with one key, the latest wins
#     currency: {column: currency}   # or {code: GBP}
#     columns:
#       payment_id: text
#       changed_at: timestamp
#       amount: {type: money, required: true}
#       currency: {type: text, allowed: [GBP, EUR]}
