# The defaults must stay equal to lakeweir.project.settings.budget.

locals {
  own     = try({ for key, value in local.declared.budget : key => value if value != null }, {})
  budget  = merge(try(local.document.budget, {}), local.own)
  monthly = try(local.budget.monthly + 0, 0)
  alerts = (
    try(local.budget.alerts, null) == null
    ? [for percent in [50, 75, 88, 95, 100] : local.monthly * percent / 100]
    : [for amount in flatten([local.budget.alerts]) : try(amount + 0, 0)]
  )

  # Azure takes whole percentages from 1 to 1,000. Rounding down warns early and never late; the
  # small term keeps binary arithmetic from making 88 into 87.
  rounded  = [for amount in local.alerts : floor(amount * 100 / local.monthly + 0.000000001) if local.monthly > 0]
  bounded  = [for percent in local.rounded : min(max(percent, 1), 1000)]
  percents = [for percent in range(1, 1001) : percent if contains(local.bounded, percent)]

  # It takes five notifications, which the provider does not check. That at 100 calls the second line.
  others     = [for percent in local.percents : percent if percent != 100]
  highest    = slice(local.others, max(length(local.others) - 4, 0), length(local.others))
  thresholds = [for percent in range(1, 1001) : percent if percent == 100 || contains(local.highest, percent)]
}
