"""What an erasure cannot reach in Azure, and when each copy lapses."""

IN_AZURE = (
    "Azure's soft delete keeps each deleted file of the lake, landing, the export and the tables "
    "for `soft_delete_days`, which is 7 unless you changed it. The account keeps no blob versions.",
    "Unity Catalog keeps a dropped table, such as a run's stage, for 7 days. It then deletes the "
    "files within 48 hours, and soft delete starts.",
    "A Delta table's log keeps each old file's lowest and highest values, with text cut short. "
    "They go at the table's first checkpoint after 30 days, so later if it is seldom written.",
    "A SQL warehouse caches the results of queries for up to 24 hours.",
    "Databricks keeps the text of statements, which can quote rows, for 30 days in the query "
    "history. The table system.query.history keeps it for 365 days.",
    "Databricks keeps the output of a job's run for 60 days.",
    "Log Analytics keeps logs for 30 days. They name deliveries and files, and hold no rows.",
    "Alerts that were mailed or posted stay until their recipients delete them. They name "
    "deliveries and files, and hold no rows.",
)
