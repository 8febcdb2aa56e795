-- Each line opens at one balance and closes at another. In a whole statement every closing is
-- another line's opening, on that day or the next, but for the very last. So this needs no order
-- within a day, and no line has to come from the same file as its neighbour.
{% include 'balance_lines.sql' %},

-- Used only to name the lines around a gap. A file's direction is the one in which more lines follow on.
neighboured as (

    select
        *,
        dense_rank() over (partition by {{ account }} order by day nulls first) as step,
        case when lag(closing) over in_file = opening then 1 else 0 end
            - case when lead(closing) over in_file = opening then 1 else 0 end as follows_on
    from lines
    window in_file as (partition by {{ account }}, _delivery, _source_file order by _source_row)

),

-- `side` is 0 for a line's opening, and 1 for its closing.
ends as (

    select
        {{ account }},
        step,
        day,
        side,
        case when side = 0 then opening else closing end as balance,
        case when direction < 0 then -_source_row else _source_row end as seq,
        {{ place }} as place
    from (
        select *, sum(follows_on) over (partition by {{ account }}, _delivery, _source_file) as direction
        from neighboured
    ) as directed
    cross join (select 0 as side union all select 1) as opening_and_closing

),

{#- True for the surplus openings or closings at one balance: the first openings, or the last closings. #}
{%- macro is_unpaired(within) -%}
    row_number() over (partition by {{ account }}, {{ within }}, balance, side order by seq * (1 - 2 * side), place)
        <= (2 * side - 1) * sum(2 * side - 1) over (partition by {{ account }}, {{ within }}, balance)
{%- endmacro %}

within_days as (

    select *, not bool_or(is_loose) over (partition by {{ account }}, step) as is_round
    from (select *, {{ is_unpaired('step') }} as is_loose from ends) as paired

),

-- A round day ends where it began, and so has no loose end. It must pass through the balance at
-- which the day before it closes, and the one at which the next opens.
beside_others as (

    select
        *,
        coalesce(min(case when is_round or is_loose and side = 1 then step end) over nearby < step, false) as was_there,
        coalesce(max(case when is_round or is_loose and side = 0 then step end) over nearby > step, false) as stays_there,
        max(step) over (partition by {{ account }}) as last_step
    from within_days
    window nearby as (partition by {{ account }}, balance order by step range between 1 preceding and 1 following)

),

-- A round day that does not pass through them keeps one opening and one closing, unpaired.
of_days as (

    select
        *,
        is_round
            and not (bool_or(was_there or step = 1) over one_day and bool_or(stays_there or step = last_step) over one_day)
            and row_number() over (
                partition by {{ account }}, step, side
                order by case when was_there or stays_there then balance end nulls last, seq * (1 - 2 * side), place
            ) = 1 as is_disconnected
    from beside_others
    window one_day as (partition by {{ account }}, step)

),

across_days as (

    select *, {{ is_unpaired('link + side') }} as is_left_over
    from (
        select *, dense_rank() over (partition by {{ account }} order by step) as link
        from of_days
        where is_loose or is_disconnected
    ) as linked

),

-- A gap runs from each closing that is left over to the next such opening.
gaps as (

    select
        *,
        lag(balance) over in_order as left_at,
        lag(place) over in_order as left_place,
        lag(day) over in_order as left_day
    from (
        select *, row_number() over (partition by {{ account }}, side order by step, seq, place) as gap_number
        from across_days
        where is_left_over
    ) as left_over
    window in_order as (partition by {{ account }} order by gap_number, side)

)

select * from (
    select
        currency,
        concat_ws(' '{% for name in balance.per %}, {{ name | literal }}, cast(account_{{ loop.index }} as string){% else %}, ''{% endfor %}) as account,
        left_at,
        left_place || coalesce(' (' || cast(left_day as string) || ')', '') as left_in,
        balance as found_at,
        place || coalesce(' (' || cast(day as string) || ')', '') as found_in,
        count(*) over (partition by currency) as gaps,
        sum(left_at) over (partition by currency) as all_left_at,
        sum(balance) over (partition by currency) as all_found_at,
        row_number() over (partition by currency order by day nulls first, place) as nth
    from gaps
    where side = 0 and gap_number > 1
) as numbered
where nth <= {{ limit }}
order by nth
