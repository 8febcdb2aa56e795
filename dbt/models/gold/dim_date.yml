models:
  - name: dim_date
    description: The calendar, to join to any `business_day`. Weeks start on Monday, which is day 1.
    config:
      materialized: table
      meta:
        grain: [date_day]
        table_reason: It is small, never changes, and BI tools want a date table.
