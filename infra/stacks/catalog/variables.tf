variable "environment" {
  description = "An environment in weir.yml, such as dev or prod."
  type        = string
  nullable    = false

  validation {
    condition     = trimspace(var.environment) != ""
    error_message = "Name an environment of weir.yml."
  }
}

variable "settings_file" {
  description = "The path of the project's weir.yml."
  type        = string
  default     = "../../../weir.yml"
  nullable    = false

  validation {
    condition     = fileexists(var.settings_file)
    error_message = "There is no file ${var.settings_file}."
  }
}

variable "workspace_url" {
  description = "The workspace stack's output of the same name."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^https://[a-z0-9.:-]+/?$", var.workspace_url))
    error_message = "Give the workspace's address with https:// and no path, as `terraform output workspace_url` does."
  }
}

variable "account_id" {
  description = "The Databricks account's id. Needed only if the workspace does not give it."
  type        = string
  default     = null

  validation {
    condition     = var.account_id == null || can(regex("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", var.account_id))
    error_message = "Give the id that the Databricks account console shows, in lower case."
  }
}

variable "engineers" {
  description = "Groups of the Databricks account that may read Silver, Gold and ops, with personal columns masked."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = !anytrue([for group in var.engineers : can(regex("@|^\\s*$|^(admins|users|account users)$", group))])
    error_message = "Name groups of the Databricks account: no person, and none of admins, users and account users."
  }
}

variable "analysts" {
  description = "Groups of the Databricks account that may read Gold, with personal columns masked, and nothing else."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = !anytrue([for group in var.analysts : can(regex("@|^\\s*$|^(admins|users|account users)$", group))])
    error_message = "Name groups of the Databricks account: no person, and none of admins, users and account users."
  }

  validation {
    condition     = length(setintersection(var.analysts, var.engineers)) == 0
    error_message = "Analysts read Gold only, so a group of engineers cannot also be one of analysts."
  }
}

variable "personal_data_readers" {
  description = "Groups of the Databricks account that see personal columns, and may read every schema and the lake's files."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = !anytrue([for group in var.personal_data_readers : can(regex("@|^\\s*$|^(admins|users|account users)$", group))])
    error_message = "Name groups of the Databricks account: no person, and none of admins, users and account users."
  }
}

variable "deployers" {
  description = "Who may apply this stack and deploy the job, besides the deployment identity and whoever first applied it."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for name in var.deployers : can(regex("^([^\\s@]+@[^\\s@]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$", name))])
    error_message = "Name a person by their Databricks user name, which is a mail address, and an identity by its client id."
  }
}

variable "warehouse_size" {
  description = "At list price, 2X-Small costs about USD 2.80 an hour, X-Small 4.20, Small 8.40 and Medium 16.80."
  type        = string
  default     = "2X-Small"
  nullable    = false

  validation {
    condition     = contains(["2X-Small", "X-Small", "Small", "Medium", "Large", "X-Large", "2X-Large", "3X-Large", "4X-Large"], var.warehouse_size)
    error_message = "Choose 2X-Small, X-Small, Small, Medium, Large, X-Large, 2X-Large, 3X-Large or 4X-Large."
  }
}

variable "auto_stop_minutes" {
  description = "How long the warehouse stays up, and is billed, after its last query."
  type        = number
  default     = 2
  nullable    = false

  validation {
    condition     = contains(range(1, 31), var.auto_stop_minutes)
    error_message = "Give a whole number of minutes from 1 to 30. To Databricks, 0 means never."
  }
}

variable "statement_timeout_minutes" {
  description = "After how long a statement is cancelled, on any warehouse of the workspace. Databricks' own limit is two days."
  type        = number
  default     = 60
  nullable    = false

  validation {
    condition     = var.statement_timeout_minutes >= 1 && var.statement_timeout_minutes <= 2880 && var.statement_timeout_minutes % 1 == 0
    error_message = "Give a whole number of minutes from 1 to 2880."
  }
}

variable "predictive_optimization" {
  description = "Whether Databricks compacts and vacuums the tables. The guard sees that compute on the bill only, and turns it off only where it has MANAGE."
  type        = bool
  default     = false
  nullable    = false
}

variable "read_billing" {
  description = "Whether the job may read system.billing, which covers the whole account. Every deployer must then be a metastore admin."
  type        = bool
  default     = false
  nullable    = false
}

variable "adopt" {
  description = "What an earlier workspace left in the metastore, each as TYPE/NAME and bound to this workspace. `weir rebuild` works it out."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for each in var.adopt : try(contains(values(local.adoptable[dirname(each)]), basename(each)), false)])
    error_message = "Only this environment's own objects can be adopted, such as databricks_catalog/${local.catalogs.main.name} or databricks_schema/${local.catalogs.main.name}.gold."
  }
}
