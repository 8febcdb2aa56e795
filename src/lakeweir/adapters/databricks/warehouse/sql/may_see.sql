session_user() = {{ job | literal }}
{%- for group in groups %} or is_account_group_member({{ group | literal }}){% endfor %}
