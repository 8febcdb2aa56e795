-- Grain: one row per campaign and day on which it ran. SIMULATED: nothing was spent.

with campaigns as (

    select * from {{ ref('dim_simulated_campaign') }}

),

-- Its own run of days and not dim_date's, which would make the campaigns wait for the sales.
bounds as (

    select
        min(starts_on) as first_date,
        max(ends_on) as last_date
    from campaigns

),

days as (

    {{ weir_days('bounds', 'first_date', 'last_date') }}

)

select
    campaigns.campaign_id,
    days.day as spend_date,
    campaigns.daily_spend as spend,
    campaigns.currency,
    campaigns.is_simulated
from campaigns
inner join days on days.day between campaigns.starts_on and campaigns.ends_on
