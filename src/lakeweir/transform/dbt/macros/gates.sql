{#
    A gate is a name, a severity, and a query with one row, named `example`, for each failure.
    Gates see rows before they are published.
#}


{# Runs all gates in one statement, and stores the results in `batch.gates` for `weir run`. Returns those that block. #}
{% macro weir_run_gates(gates) %}
    {% set failed = [] %}
    {% if gates %}
        {% set sql %}
            {% for gate in gates %}
                select {{ loop.index0 }} as gate, count(*) as failing, 'e.g. ' || min(example) as example
                from ({{ gate.failures }}) as failures
                {{ 'union all' if not loop.last }}
            {% endfor %}
            order by gate
        {% endset %}
        {% set results = [] %}
        {% for row in run_query(sql) %}
            {% set gate = gates[row[0] | int] %}
            {% set fields = [] %}
            {% for text in (model.name, gate.name, gate.severity, row[2] or '') %}
                {% do fields.append(weir_text(text | string)) %}
            {% endfor %}
            {% do results.append('(' ~ (fields + [row[1] | int, loop.index]) | join(', ') ~ ')') %}
            {% if row[1] > 0 and gate.severity == 'error' %}
                {% do failed.append(gate.name ~ ' (' ~ row[1] ~ ' failing)') %}
            {% endif %}
        {% endfor %}
        {% do weir_execute('insert into ' ~ weir_batch_table('gates') ~ ' values ' ~ results | join(', ')) %}
        {% do adapter.commit() %}
    {% endif %}
    {{ return(failed) }}
{% endmacro %}


{% macro weir_refuse(failed) %}
    {% do exceptions.raise_compiler_error('Gate failed, so ' ~ this.schema ~ '.' ~ this.identifier ~ ' is unchanged: ' ~ failed | join(', ')) %}
{% endmacro %}


{% macro weir_example(columns) -%}
    concat_ws(', '{% for column in columns %}, {{ weir_text(column ~ ' ') }} || coalesce(cast({{ adapter.quote(column) }} as string), 'null'){% endfor %})
{%- endmacro %}


{% macro weir_grain() %}
    {% set grain = model.config.meta.get('grain', []) %}
    {{ return([grain] if grain is string else grain) }}
{% endmacro %}


{% macro weir_unique_grain(rows) %}
    {% set failures %}
        select {{ weir_example(weir_grain()) }} as example
        from {{ rows }} as candidate
        group by {{ weir_list(weir_grain()) }}
        having count(*) > 1
    {% endset %}
    {{ return([{'name': 'unique_grain', 'severity': 'error', 'failures': failures}] if weir_grain() else []) }}
{% endmacro %}


{# The gates under `meta.gates`. As in a SQL constraint, a null passes. #}
{% macro weir_declared_gates(rows, example) %}
    {% set gates = [] %}
    {% for gate in model.config.meta.get('gates', []) %}
        {% set failures %}
            select {{ example }} as example
            from {{ rows }} as candidate
            {% if gate.expect is defined %}
                where not ({{ render(gate.expect) }})
            {% else %}
                {% set columns, parent = gate.references.columns, ref(gate.references.table) %}
                {% set columns = [columns] if columns is string else columns %}
                anti join {{ parent }} as parent on {{ weir_on('candidate', 'parent', columns) }}
                where {% for column in columns %}{{ adapter.quote(column) }} is not null{{ ' and ' if not loop.last }}{% endfor %}
            {% endif %}
        {% endset %}
        {% do gates.append({'name': gate.name, 'severity': gate.get('severity', 'error'), 'failures': failures}) %}
    {% endfor %}
    {{ return(gates) }}
{% endmacro %}
