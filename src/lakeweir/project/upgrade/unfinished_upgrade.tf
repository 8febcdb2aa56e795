# Written by `weir upgrade`, which removes it once infra/ is whole again.
output "unfinished_upgrade" {
  value = null

  precondition {
    condition     = path.module == ""
    error_message = "infra/ is half upgraded. Run `weir upgrade`, and resolve the conflicts that it shows."
  }
}
