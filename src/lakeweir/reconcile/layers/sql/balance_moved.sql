{% include 'balance_lines.sql' %}

select currency, sum(moved) as amount from lines group by currency order by currency nulls first
