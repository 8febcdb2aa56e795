environment = "prod"

# Groups that exist in the Databricks account, such as ["prod-engineers"]. Analysts read Gold only.
engineers = []
analysts  = []

# Groups that see personal columns, Bronze and quarantine. For all others, those columns are null.
personal_data_readers = []

# People who deploy, besides whoever first did, such as ["ada@example.com"].
deployers = []

# About USD 2.80 an hour while it is up, and nothing while it is stopped.
warehouse_size    = "2X-Small"
auto_stop_minutes = 5

# Compacts and vacuums tables on serverless compute, which the kill switch cannot stop.
predictive_optimization = true

# Lets the job report what Databricks has metered. Only a metastore admin can apply it.
read_billing = false
