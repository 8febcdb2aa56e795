models:
  - name: casino_movements
    description: Our side of casino_vs_wallet.
    config: {materialized: view, schema: recon}

  - name: sportsbook_movements
    description: Our side of sportsbook_vs_wallet.
    config: {materialized: view, schema: recon}

  - name: balance_movements
    description: The balances' side of wallet_roll_forward.
    config: {materialized: view, schema: recon}
