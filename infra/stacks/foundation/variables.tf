variable "environment" {
  description = "An environment in weir.yml, such as dev or prod."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[A-Za-z][A-Za-z0-9_-]*$", var.environment))
    error_message = "An environment's name starts with a letter, and has only letters, digits, - and _."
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

variable "exchange_rate" {
  description = "What one unit of the budget's currency is worth in the bill's, which Azure's own budget is in. `weir deploy` works it out; set it to apply by hand."
  type        = number
  default     = 1
  nullable    = false

  validation {
    condition     = var.exchange_rate > 0
    error_message = "An exchange rate is above zero."
  }
}

# tflint-ignore: terraform_unused_declarations # Its validation is its use.
variable "senders" {
  description = "Must be empty. Senders are declared in weir.yml, and this only stops a list that is left here from being ignored."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(var.senders) == 0
    error_message = "Senders no longer share the landing container. Declare each in weir.yml as `senders: {NAME: {identity: OBJECT_ID, entities: [...]}}` under its environment, and delete `senders` from foundation.tfvars. Each then uploads to the container landing-NAME. Follow runbooks/adding-a-sender.md, so that none is locked out."
  }
}

variable "export_readers" {
  description = "Who reads exported Gold, in which nothing is masked. Each can read the export container, and nothing else."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for id in var.export_readers : can(regex("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", id))])
    error_message = "Each of export_readers is the object id, in lower case, of a user, a group or a service principal."
  }
}

variable "lake_replication" {
  description = "Where the lake's copies are: LRS (one data centre, about USD 0.02 a GB a month), ZRS (three, a quarter more), GRS or GZRS (a second region too, about double). Terraform cannot add or remove the Z later."
  type        = string
  default     = "LRS"
  nullable    = false

  validation {
    condition     = contains(["LRS", "ZRS", "GRS", "GZRS"], var.lake_replication)
    error_message = "Expected LRS, ZRS, GRS or GZRS."
  }
}

variable "soft_delete_days" {
  description = "For how long a file deleted from the lake can be brought back. It is billed until then."
  type        = number
  default     = 7
  nullable    = false

  validation {
    condition     = contains(range(1, 366), var.soft_delete_days)
    error_message = "Expected a whole number of days from 1 to 365."
  }
}

variable "daily_log_gb" {
  description = "The cap on a day's logs, at about USD 2.80 a GB. Past it nothing is logged until the next day, and the heartbeat alert fires."
  type        = number
  default     = 0.1
  nullable    = false

  validation {
    condition     = var.daily_log_gb >= 0.05 && var.daily_log_gb <= 10
    error_message = "Expected 0.05 to 10. The timers alone need some of it, and logs must have a cap."
  }
}

variable "role_wait_seconds" {
  description = "How long the event subscription waits for its new roles to hold. Azure can take ten minutes, and `weir deploy` tries again for that long."
  type        = number
  default     = 180
  nullable    = false

  validation {
    condition     = contains(range(0, 601), var.role_wait_seconds)
    error_message = "Expected a whole number of seconds from 0 to 600."
  }
}
