{{ side.is_ours | lower }} as is_ours,
        cast({{ side.per }} as string) as counterparty,
        {{ side.currency }} as currency,
        {{ side.business_day }} as business_day,
        {{ side.amount }} as amount,
        {{ side.place }} as place
