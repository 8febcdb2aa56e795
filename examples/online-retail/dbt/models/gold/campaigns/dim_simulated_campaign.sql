-- Grain: one row per campaign. SIMULATED: none of these campaigns took place.

with campaigns as (

    select * from {{ ref('simulated_campaigns') }}

)

select
    campaign_id,
    campaign_name,
    channel,
    country,
    starts_on,
    ends_on,
    daily_spend,
    currency,
    true as is_simulated
from campaigns
