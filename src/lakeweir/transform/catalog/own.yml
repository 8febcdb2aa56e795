# Lakeweir's own columns and tables. Text alone is the meaning of a column that is not personal.
# `holds` says what a column can quote, which decides its class:
# any value of a row, a key, or a digest of a row.

columns:
  _delivery: The delivery that brought the row.
  _source_file: The file, and the sheet if it has any, that the row came from.
  _source_row: The row's number in that file.
  _schema_version: The version that the sender's manifest gave its layout.
  _run_id: The run that took the row in.
  _ingested_at: When the row was taken in, in UTC.
  _malformed: {meaning: "The record as it was sent, if it could not be split into columns.", holds: rows}
  _as_of: The time that the row's delivery describes.
  _is_stale: True while a newer version of the row waits in quarantine.
  _content_hash: {meaning: "A digest of the line's values, by which overlapping files count it once.", holds: digest}
  _occurrence: Which repeat of the same values this is, within its file.
  _valid_from: The as-of time from which these values held.
  _valid_to: The as-of time at which these values ended. Null while they hold.
  _has_unreadable: True if a value other than the key and the version could not be read.
  _is_delete: True for a marker that deletes its key.
  _until: The as-of time at which a later snapshot replaced or closed the row.
  _disposition: Why the row is not current.
  _fault: {meaning: "Why the row is quarantined: the reason, the column and its value.", holds: rows}
  _raw_record: {meaning: A quarantined row as it was sent., holds: rows}
  _is_pending: True while a run has yet to merge the row.

tables:
  silver.quarantine:
    meaning: Every delivered row that breaks a rule, and so is in no figure.
    grain: [entity, _delivery, _source_file, _source_row]
    columns:
      entity: The entity that the row was delivered for.
      reason: The first rule that the row breaks, such as BAD_VALUE.
      column_name: The column that breaks it.
      detail: {meaning: "What was found, and what was expected.", holds: rows}
      raw_record: {meaning: The row as it was sent., holds: rows}
      _delivery:
      _source_file:
      _source_row:
      _run_id:
      _ingested_at:

  ops.deliveries:
    meaning: Every attempt to deliver, accepted or not.
    columns:
      entity: The entity that the delivery is for.
      delivery: The sender's id for the delivery.
      status: One of accepted, resent, waiting, rejected or held.
      cause: Why it was not accepted, such as HASH_MISMATCH.
      detail: {meaning: "What was found, and what was expected.", holds: rows}
      recorded_at: When the attempt was checked, in UTC.
      run_id: The run that checked it.
      manifest_path: Where its manifest was in landing.
      sender: Who sent it, by where it lay. Empty where no senders were declared.

  ops.decisions:
    meaning: What people decided about deliveries and quarantined rows.
    columns:
      action: What was decided, such as retire or resolve.
      entity: The entity that it concerns.
      delivery: The delivery that it concerns.
      reason: Why, in the words of whoever decided.
      decided_by: {meaning: Who decided., holds: names}
      decided_at: When, in UTC.

  ops.break_decisions:
    meaning: What people decided about breaks, one row for each item.
    columns:
      action: One of match, accept, approve or withdraw.
      check_name: The business check that the item broke.
      item_key: {meaning: The key that both systems know the item by., holds: keys}
      counterparty: Whose figure the item was compared under.
      amount: The difference that was decided on, or the amount written off.
      currency: The currency of that amount.
      reason: Why, in the words of whoever decided.
      decided_by: {meaning: Who decided., holds: names}
      decided_at: When, in UTC.
      applies: False once the item is gone, or its difference is no longer what was written off.

  ops.pipeline_runs:
    meaning: Every step of every run.
    columns:
      run_id: The run.
      command: One of run, reconcile or export.
      as_of: The time that the run took for now.
      step: A stage of the run, or the model that was built.
      status: One of ok, gate_failed, skipped or error.
      started_at: When the step began, in UTC.
      seconds: How long it took.
      detail: {meaning: "The error, if there was one.", holds: keys}
      estimated_cost: What the step cost at list price. Null on a laptop.
      currency: The currency of that cost.

  ops.dq_results:
    meaning: Every gate that each run checked.
    columns:
      run_id: The run.
      recorded_at: When the run began, in UTC.
      model: The entity or model that was checked.
      check_name: The gate.
      severity: Whether a failure only warns, or holds the table back.
      status: One of PASS, WARN or FAIL.
      failing: How many rows failed.
      detail: {meaning: Examples of what failed., holds: keys}

  ops.reconciliation_results:
    meaning: Every check of the ladder in each run.
    columns:
      run_id: The run.
      recorded_at: When the run began, in UTC.
      rung: The rung of the ladder that the check belongs to.
      check_name: The check.
      status: One of PASS, EXPLAINED, FAIL or NOT_CHECKED.
      cause: Why the figures differ.
      expected: The earlier layer's figure, or ours.
      actual: The later layer's figure, or theirs.
      currency: The currency of both figures. Null for a count.
      detail: {meaning: Where the figures differ., holds: keys}

  ops.reconciliation_breaks:
    meaning: The items on which two systems disagree, those not yet due included.
    grain: [check_name, counterparty, currency, item_key]
    columns:
      check_name: The business check.
      item_key: {meaning: The key that both systems know the item by., holds: keys}
      business_day: The day that the item belongs to.
      cause: Why the systems disagree.
      amount: The difference between them.
      currency: The currency of the amounts.
      age_days: How long the item has been open.
      is_due: False while the other system may still catch up.
      counterparty: Whose figure the item is compared under.
      ours: The amount on our side.
      theirs: The amount on their side.
      note: The reason given by whoever decided on it.
      place: The file and row of a line without a key.

  ops.catalog:
    meaning: Every table, with its owner and its current status.
    grain: [table_name]
    columns:
      table_name: The table, with its schema.
      meaning: What the table holds.
      owner: Who answers questions about it.
      domain: Its part of the business.
      grain: The columns that tell one row from another.
      source: The systems that it comes from.
      refresh: When new rows come.
      personal: The highest class of personal data among its columns. Null if nobody has said.
      failing_rows: An entity's rows in quarantine. For a model, the most rows that one gate failed.
      failure_rate: Those rows as a share of all, from 0 to 1. Null where that is unknown.
      reconciliation_status: The worst of its latest checks. NOT_CHECKED if none ran.
      is_held_back: True if its last build failed or was skipped, so that it shows older figures.
      refreshed_at: When it was last built, in UTC. For Bronze, when a delivery was last accepted.
