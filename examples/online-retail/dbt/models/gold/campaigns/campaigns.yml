models:
  - name: dim_simulated_campaign
    description: SIMULATED. Made-up campaigns, which explain nothing about the real sales.
    config:
      meta:
        grain: campaign_id
        table_reason: A view would show a bad edit of the seed before any gate could stop it.
        gates:
          - name: campaign_ends_after_it_starts
            expect: ends_on >= starts_on

  - name: fct_simulated_campaign_spend
    description: SIMULATED. Made-up daily spend, to set beside mart_daily_sales.
    config:
      meta:
        grain: [campaign_id, spend_date]
        table_reason: A few hundred rows, and reports should not have to generate days.
