from .administration import Administration as Administration
from .compute.inventory import DatabricksComputeApi as DatabricksComputeApi
from .jobs import DatabricksWorkspace as DatabricksWorkspace
from .metastore import UnityCatalog as UnityCatalog
from .sign_in import ServiceCredential as ServiceCredential
from .sign_in import workspace_client as workspace_client
from .warehouse.dbt import dbt_target as dbt_target
from .warehouse.tables import DatabricksWarehouse as DatabricksWarehouse
