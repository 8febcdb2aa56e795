version: 2

sources:
<% if entities %>
  - name: bronze
    description: Every delivered row, as text, under the sender's own headers.
    tables:
<% for name in entities %>
      - name: "<< name >>"
<% endfor %>

<% endif %>
  - name: batch
    description: What the current run builds from. `weir run` writes it before dbt starts.
    tables:
      - name: run
        description: One row, with the run's as-of time.
      - name: deliveries
        description: Every accepted delivery; whether it counts, and whether Silver has yet to see it as it is now.
      - name: files
        description: How many records intake counted in each file or sheet, and whether all of them are left out.
      - name: resolved_rows
        description: Rows that a person took out of quarantine.
