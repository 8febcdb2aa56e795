# What the reference says of a command, after its help text.
weir compile: The SQL reads the schema `batch`, where a run lists the deliveries and decisions.
weir deliver: >-
  Files that are already in landing without a manifest are moved. The default id is a digest of the content, `--as-of`
  and `--supersedes`. For lines without a date, the digest also covers the files' names.
weir demo: It exits 0 if the score is perfect.
weir guard status: >-
  In JSON, `prices` has `region`, `read_at`, `bill_currency`, `exchange_rate` and `meters`. Each meter has `price`,
  `source` and `factor`.
weir guard tick: It exits 3 if the bill or the usage is unreadable, or if something will not stop.
weir reconcile: It checks as of the last run.
weir run: It does nothing if nothing has changed or fallen due.
weir sql: In CSV, text that a spreadsheet would run as a formula gets a leading apostrophe.
weir verify: It exits 1 on damage.
