models:
  - name: dim_shop
    description: Each shop as it was at the time, so a change of region does not rewrite the past.
    config:
      materialized: table
      meta:
        grain: [shop_key]
        table_reason: Every retail fact joins it, and a repeated row must stop the build first.

  - name: dim_terminal
    description: Counters and self-service terminals.
    config:
      materialized: table
      meta:
        grain: [terminal_key]
        table_reason: Bets join it, and a repeated row must stop the build first.

  - name: dim_cashier
    description: Who worked a till, without their name.
    config:
      materialized: table
      meta:
        grain: [cashier_key]
        table_reason: Shifts join it, and a repeated row must stop the build first.

  - name: fct_retail_bet
    description: The only home of retail stakes and winnings. A slip's total is just a control.
    config:
      materialized: incremental
      meta:
        grain: [shop_id, slip_id, bet_number]
        table_reason: The largest retail table; its joins are made once, and not by every report.
        days:
          column: business_day
          follows:
            retail_bet: [placed_at, settled_at]
            slip: placed_at
            shop: as_of
            terminal: as_of
        mirrors:
          table: retail_bet
          key: [shop_id, slip_id, bet_number]
          amounts: [stake, winnings]

  - name: fct_cash_movement
    description: Cash over the counter. It is not revenue, since a bet may be paid days later.
    config:
      materialized: incremental
      meta:
        grain: [shop_id, movement_id]
        table_reason: Two summaries and the till check read it.
        days: {column: business_day, follows: {cash_movement: moved_at, shop: as_of}}
        mirrors: {table: cash_movement, key: [shop_id, movement_id], amounts: amount}

  - name: fct_float_movement
    description: Cash on its way from till to safe to bank, and top-ups of the till.
    config:
      materialized: incremental
      meta:
        grain: [shop_id, movement_id]
        table_reason: Two summaries, the till check and the bank check read it.
        days: {column: business_day, follows: {float_movement: moved_at, shop: as_of}}
        mirrors: {table: float_movement, key: [shop_id, movement_id], amounts: amount}

  - name: fct_shift
    description: One cashier's turn at the till. Its amounts are balances, not takings.
    config:
      materialized: incremental
      meta:
        grain: [shop_id, shift_id]
        table_reason: It gives every till entry its day.
        days: {column: business_day, follows: {shift: opened_at, shop: as_of, cashier: as_of}}
        mirrors: {table: shift, key: [shop_id, shift_id], amounts: [opening_float, counted_close]}

  - name: till_entries
    description: The one definition of expected cash, for cash_vs_shift and for over/short.
    config:
      materialized: view
      schema: recon
      meta: {period: business_day}

  - name: daily_retail_bets
    description: The shops' handle and GGR. Hold is sum(ggr) / sum(settled_stake), over whatever you group by.
    config:
      materialized: incremental
      meta:
        grain: [business_day, shop_id, currency]
        table_reason: Trading reports read it instead of the bets.
        days: {column: business_day}
        sums:
          - table: fct_retail_bet
            by: [business_day, shop_id]
            rows: bets_placed
            amounts:
              handle: case when status <> 'void' then stake end
          - table: fct_retail_bet
            where: status in ('won', 'lost')
            by: {business_day: settled_day, shop_id: shop_id}
            rows: bets_settled
            amounts:
              settled_stake: stake
              winnings: winnings
              ggr: stake - coalesce(winnings, 0)

  - name: daily_retail_cash
    description: What crossed the counter, and what went to the safe and the bank.
    config:
      materialized: incremental
      meta:
        grain: [business_day, shop_id, currency]
        table_reason: Treasury reads it instead of the movements.
        days: {column: business_day}
        sums:
          - table: fct_cash_movement
            by: [business_day, shop_id]
            rows: cash_movements
            amounts:
              sales: case when kind = 'sale' then amount end
              payouts: case when kind = 'payout' then amount end
              refunds: case when kind = 'refund' then amount end
              net_takings: amount
          - table: fct_float_movement
            by: [business_day, shop_id]
            rows: float_movements
            amounts:
              top_ups: case when kind = 'top_up' then amount end
              safe_drops: case when kind = 'safe_drop' then amount end
              bankings: case when kind = 'banking' then amount end

  - name: daily_retail_shifts
    description: How the tills balanced. Over/short adds up across days; floats and closes do not.
    config:
      materialized: incremental
      meta:
        grain: [business_day, shop_id, currency]
        table_reason: Expected cash takes a pass over every movement.
        days: {column: business_day}
        sums:
          - table: fct_shift
            by: [business_day, shop_id]
            rows: shifts
            amounts: [opening_float, counted_close]
          - table: till_entries
            where: is_closed
            by: [business_day, shop_id]
            amounts:
              expected_close: case when kind <> 'count' then amount end
              over_short: case when kind = 'count' then amount else -amount end
