from .create import (
    create_project as create_project,
    ensure_dbt_project as ensure_dbt_project,
    ensure_operations as ensure_operations,
)
from .release import TERRAFORM as TERRAFORM
