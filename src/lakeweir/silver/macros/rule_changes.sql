{#
    A changed `key`, `version` or `kind`, or a column that they read, can make distinct rows pass for
    versions or copies of one another. Every row would still be accounted for, so nothing else would tell.
#}


{# The gate `rule_change`, for a change that `weir run` lists as unconfirmed. Returns it if it fails. #}
{% macro weir_judge_rule_change(stage) %}
    {% set changes = weir_rows(
        'select entity, built_as, earlier_key, described, remedy from ' ~ weir_batch_table('rule_changes')
    ) if weir_is_rebuilt() else [] %}
    {% for change in changes if change[0] == this.identifier %}
        {% set published = this.replace_path(identifier=change[1]) %}
        {% set is_kept = load_cached_relation(published) is not none and load_cached_relation(weir_set_aside(published)) is not none %}
        {% set losses = weir_losses(stage, published if is_kept else none, fromjson(change[2])) %}
        {% if losses %}
            {% set rows = losses | sum(attribute='rows') %}
            {% set money = losses | sum(attribute='money', start=[]) | join(', ') %}
            {% do log('WEIR_GATE ' ~ tojson({
                'model': model.name, 'node': model.name, 'name': 'rule_change', 'severity': 'error', 'failing': rows,
                'detail': 'since changing ' ~ change[3] ~ (' takes' if is_kept else ' may take') ~ ' these rows out of Silver' ~ (', with ' ~ money if money),
                'remedy': ('' if is_kept else 'The table to compare with is gone. To see what really leaves, run once with the earlier rules. ') ~ change[4],
            })) %}
            {{ return(['rule_change (' ~ rows ~ ' failing)']) }}
        {% endif %}
    {% endfor %}
    {{ return([]) }}
{% endmacro %}


{#
    By currency, the rows that would leave Silver with no row of the same amounts in their place.
    Without a `published` table, any row that gives way to another may have stood in it.
#}
{% macro weir_losses(stage, published, earlier_key) %}
    {% set types = weir_types(published or stage) %}
    {% set money = {} %}
    {% for column, currency in model.config.meta.get('money', {}).items() if types.get(column, '').startswith('decimal') %}
        {% do money.update({column: currency}) %}
    {% endfor %}
    {% set currencies = money.values() | select('in', types) | unique | list %}
    {% set compared = money | list + currencies %}
    {% set sql %}
        with moved as (
            {% if published %}
            {{ weir_moved(stage, published, earlier_key, compared) }}
            {% else %}
            select 1 as leaving{% for column in compared %}, {{ weir_list([column]) }}{% endfor %}
            from {{ stage }}
            where _disposition in ('superseded', 'duplicate', 'deleted') or _fault.reason = 'CONFLICTING_DUPLICATE'
            {% endif %}
        ),
        net as (
            select sum(leaving) as leaving{% for column in compared %}, {{ weir_list([column]) }}{% endfor %}
            from moved
            {% if compared %}group by {{ weir_list(compared) }}{% endif %}
        )
        select
            cast(sum(leaving) as bigint) as leaving
            {%- for column, currency in money.items() %},
            concat_ws(
                ' ', {{ weir_text(column) }}, cast(sum({{ weir_list([column]) }} * cast(leaving as int)) as string),
                {{ weir_list([currency]) if currency in currencies else weir_text(currency if currency is upper else '') }}
            ) as money_{{ loop.index }}
            {%- endfor %}
        from net
        where leaving > 0
        {% if currencies %}group by {{ weir_list(currencies) }} order by {{ weir_list(currencies) }}{% endif %}
    {% endset %}
    {% set losses = [] %}
    {% for row in run_query(sql) if row[0] %}
        {% do losses.append({'rows': row[0] | int, 'money': (row | list)[1:] | map('trim') | list}) %}
    {% endfor %}
    {{ return(losses) }}
{% endmacro %}


{# The rows that leave Silver count 1, and those that it knew and had set aside -1. #}
{% macro weir_moved(stage, published, earlier_key, compared) %}
    {% set source_row = weir_source_row() %}
    {# A row out of quarantine is as new as one of a new delivery. #}
    with known as (
        select {{ weir_list(source_row) }} from {{ published }}
        union all
        select {{ weir_list(source_row) }} from {{ weir_set_aside(published) }} where _disposition <> 'quarantined'
    ),
    current_rows as (select * from {{ stage }} where _disposition = 'current')
    select 1 as leaving{% for column in compared %}, {{ weir_list([column]) }}{% endfor %}
    from {{ published }} as published
    {# Retirement and `where` take rows out on purpose. #}
    anti join (select * from {{ stage }} where _disposition in ('current', 'retired', 'excluded')) as staged
        on {{ weir_on('published', 'staged', source_row) }}
    {% if earlier_key and not earlier_key | reject('in', weir_columns(stage)) | list %}
    {# A new row would have replaced this one under the earlier key too. #}
    anti join (select * from current_rows as arrived anti join known on {{ weir_on('arrived', 'known', source_row) }}) as newer
        on {% for column in earlier_key -%}
            cast({{ weir_list([column], 'published') }} as string) = cast({{ weir_list([column], 'newer') }} as string)
            {{- ' and ' if not loop.last }}
        {%- endfor %}
    {% endif %}
    union all
    select -1{% for column in compared %}, {{ weir_list([column]) }}{% endfor %}
    from current_rows as staged
    semi join known on {{ weir_on('staged', 'known', source_row) }}
    anti join {{ published }} as published on {{ weir_on('published', 'staged', source_row) }}
{% endmacro %}
