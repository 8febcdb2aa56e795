"""The entry points that Azure Functions and the Databricks job call. They choose the adapters."""
