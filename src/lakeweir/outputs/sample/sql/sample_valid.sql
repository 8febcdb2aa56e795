{#- The rows of one source file that passed the rules, whether or not they are still current. -#}
{%- set is_of_file %}_delivery = {{ delivery | literal }} and _source_file = {{ file | literal }}{% endset -%}
{%- set selected %}
        _source_row,
        {%- for tie in ties %}
        {{ tie }} as _tie_{{ loop.index0 }},
        {%- endfor %}
        {%- for column in typed %}
        cast({{ column | quote }} as string) as _typed_{{ loop.index0 }},
        {%- endfor %}
{%- endset %}
    select {{ selected }}
        false as _is_delete
    from {{ ('silver.' ~ entity) | relation }}
    where {{ is_of_file }}

    union all

    select {{ selected }}
        _is_delete
    from {{ ('set_aside.' ~ entity) | relation }}
    where {{ is_of_file }} and _disposition in ('superseded', 'duplicate', 'deleted')
