# `period` closes a fact by its operator's business day, as its summary is, and not by UK time.

models:
  - name: fct_casino_round
    description: Casino stakes and wins. Open and void rounds are here too, and are no part of GGR.
    config:
      materialized: incremental
      meta:
        grain: [operator_id, provider, round_id]
        period: placed_day
        table_reason: Its three as-of joins are too costly to repeat for each reader.
        days:
          column: placed_day
          follows: {casino_round: [placed_at, settled_at], operator: as_of, player: as_of, game: as_of}
        mirrors:
          table: casino_round
          key: [operator_id, provider, round_id]
          amounts: [cash_stake, bonus_stake, cash_win, bonus_win, jackpot_contribution]
        not_money: duty_rate

  - name: fct_sports_bet
    description: Sportsbook stakes and payouts. Open and void bets are here too, and are no part of GGR.
    config:
      materialized: incremental
      meta:
        grain: [operator_id, bet_id]
        period: placed_day
        table_reason: Its as-of joins are too costly to repeat for each reader.
        days:
          column: placed_day
          follows: {sports_bet: [placed_at, settled_at], operator: as_of, player: as_of}
        mirrors:
          table: sports_bet
          key: [operator_id, bet_id]
          amounts: [stake, free_bet_stake, payout]
        not_money: duty_rate

  - name: fct_bet_leg
    description: What was bet on, and at which odds.
    config:
      materialized: incremental
      meta:
        grain: [operator_id, bet_id, leg]
        table_reason: Traders read it by event and market.
        # A late bet releases its legs from quarantine, and those legs note their own days.
        days: {column: event_on, follows: {bet_leg: event_on}}
        mirrors: {table: bet_leg, key: [operator_id, bet_id, leg]}
        not_money: odds

  - name: fct_wallet_txn
    description: Every movement of players' money.
    config:
      materialized: incremental
      meta:
        grain: [operator_id, txn_id]
        period: business_day
        table_reason: Four reconciliations and a summary read it.
        days:
          column: business_day
          follows: {wallet_txn: posted_at, operator: as_of, player: as_of}
        mirrors: {table: wallet_txn, key: [operator_id, txn_id], amounts: amount}
        gates:
          - {name: booked_on_its_business_day, expect: booked_on = business_day, severity: warn}

  - name: fct_wallet_balance
    description: What is owed to players. For a given day, take each pocket's latest row.
    config:
      materialized: incremental
      meta:
        grain: [operator_id, player_id, pocket, balance_on]
        table_reason: The roll-forward and reports of player liability read it.
        days: {column: balance_on, follows: {wallet_balance: balance_on}}
        mirrors:
          table: wallet_balance
          key: [operator_id, player_id, pocket, balance_on]
          amounts: closing_balance

  - name: fct_payment
    description: Money between players and us, as our own records have it.
    config:
      materialized: incremental
      meta:
        grain: [operator_id, payment_id]
        period: business_day
        table_reason: Two reconciliations and a summary read it.
        days:
          column: business_day
          follows: {payment: paid_at, operator: as_of, player: as_of}
        mirrors:
          table: payment
          key: [operator_id, payment_id]
          amounts: {signed_amount: case when kind = 'deposit' then amount else -amount end}

  - name: fct_settlement_line
    description: Players' payments as the gateways settled them, and their fees.
    config:
      materialized: incremental
      meta:
        grain: [gateway, batch, line]
        table_reason: The settlement reconciliation and reports of fees read it.
        days: {column: business_day, follows: {settlement_line: settled_on}}
        mirrors: {table: settlement_line, key: [gateway, batch, line], amounts: [gross, fee, net]}

  - name: fct_payout
    description: What the gateways say they sent to the bank, and what they held back.
    config:
      materialized: incremental
      meta:
        grain: [gateway, payout_id]
        table_reason: The bank reconciliation and reports of the rolling reserve read it.
        days: {column: business_day, follows: {payout: paid_on}}
        mirrors: {table: payout, key: [gateway, payout_id], amounts: [reserve, adjustment, paid]}
