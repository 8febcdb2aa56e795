{#
    Replacing Gold by business day. Each Silver merge notes the dates of the rows that it adds,
    replaces or removes, so a corrected row touches its old day as well as its new one. A model with
    `meta.days` then replaces those days whole. `weir run` clears the notes once all have been used.
#}


{#
    The days that this run replaces, each with `margin` more on either side, as ordinals in order:
    the single ones, and the one from which all follow, if any. None stands for every day.
#}
{% macro weir_touched_days(margin=0) %}
    {% if not is_incremental() %}
        {{ return(none) }}
    {% endif %}
    {% set days, onwards, last_ordinal = [], [], 3652059 %}
    {% for row in weir_notes() if row[0] %}
        {% for shift in range(-margin, margin + 1) %}
            {% set day = modules.datetime.date.fromisoformat((row[0] | string)[:10]).toordinal() + shift %}
            {% if day <= 1 %}
                {{ return(none) }}
            {% endif %}
            {% do (onwards if row[1] or day >= last_ordinal else days).append([day, last_ordinal] | min) %}
        {% endfor %}
    {% endfor %}
    {{ return({'days': days | unique | sort, 'onwards': onwards | min if onwards else none}) }}
{% endmacro %}


{% macro weir_day_literal(ordinal, type='date') -%}
    {{ type }} '{{ modules.datetime.date.fromordinal(ordinal) }}{{ ' 00:00:00' if type == 'timestamp' }}'
{%- endmacro %}


{# A condition on a business day: true of every day that this run replaces. #}
{% macro weir_is_touched(day, margin=0) %}
    {% set touched = weir_touched_days(margin) %}
    {% if not touched %}
        {{ return('true') }}
    {% endif %}
    {% set conditions, days = [], [] %}
    {% for ordinal in touched.days %}
        {% do days.append(weir_day_literal(ordinal)) %}
    {% endfor %}
    {% if days %}
        {% do conditions.append(day ~ ' in (' ~ days | join(', ') ~ ')') %}
    {% endif %}
    {% if touched.onwards %}
        {% do conditions.append(day ~ ' >= ' ~ weir_day_literal(touched.onwards)) %}
    {% endif %}
    {{ return('(' ~ (conditions + [day ~ ' is null']) | join(' or ') ~ ')') }}
{% endmacro %}


{#
    A condition on a UTC time: true of every time that could fall on such a day. It names ranges of
    the time itself, since a file's statistics say nothing about a cast of it.
#}
{% macro weir_may_be_touched(time) %}
    {% set touched = weir_touched_days(margin=1) %}
    {% if not touched %}
        {{ return('true') }}
    {% endif %}
    {% set conditions, starts, ends = [time ~ ' is null'], [], [] %}
    {% for day in touched.days %}
        {% do starts.append(day) if loop.first or loop.previtem < day - 1 %}
        {% do ends.append(day + 1) if loop.last or loop.nextitem > day + 1 %}
    {% endfor %}
    {# Every row is compared with every range, so very many become one. #}
    {% for start, end in zip(starts, ends if ends | length <= 32 else ends[-1:]) %}
        {% do conditions.append(
            time ~ ' >= ' ~ weir_day_literal(start, 'timestamp') ~ ' and ' ~ time ~ ' < ' ~ weir_day_literal(end, 'timestamp')
        ) %}
    {% endfor %}
    {% if touched.onwards %}
        {% do conditions.append(time ~ ' >= ' ~ weir_day_literal(touched.onwards, 'timestamp')) %}
    {% endif %}
    {{ return('(' ~ conditions | join(' or ') ~ ')') }}
{% endmacro %}


{# A gate that fails unless the column `day`, named under `meta.<key>`, is a date. No other type would match a day. #}
{% macro weir_day_is_a_date(stage, day, key) %}
    {% set type = weir_type_of(stage, day) or 'missing' %}
    {% set advice = day ~ ' is ' ~ type ~ ', but ' ~ key ~ ' must be a date; weir_business_day() makes one of a timestamp' %}
    {% set failures = 'select ' ~ weir_text(advice) ~ ' as example' %}
    {{ return([] if type == 'date' else [{'name': 'day_is_a_date', 'severity': 'error', 'failures': failures}]) }}
{% endmacro %}


{#
    The business day of a UTC time. `zone` and `cutoff_hours` are SQL, so they can differ by row.
    The cut-off comes off the local time: taken off UTC, it would be an hour out when the clocks change.
#}
{% macro weir_business_day(utc, zone=none, cutoff_hours=none) -%}
    {%- set local = weir_from_utc(utc, zone or weir_text(weir_timezone())) -%}
    cast({{ weir_add_minutes(local, '-60 * (' ~ cutoff_hours ~ ')') if cutoff_hours else local }} as date)
{%- endmacro %}
