"""Building the definition from which a deleted warehouse or endpoint can be created again.

A definition has `settings`, the body of the call that creates the thing, and `grants`.
"""

import re
from collections.abc import Callable, Collection
from typing import Any

from lakeweir.guard.ports import Definition, Kind

Json = dict[str, Any]

_PRINCIPALS = ("user", "group", "service_principal")
_WAREHOUSE_READINGS = {
    *("id", "state", "health", "size", "num_clusters", "num_active_sessions"),
    *("creator_id", "creator_name", "jdbc_url", "odbc_params"),
}
_SERVING_SETTINGS = {
    *("name", "description", "tags", "route_optimized", "budget_policy_id"),
    *("ai_gateway", "rate_limits", "email_notifications"),
}
_ENTITY_SETTINGS = {
    *("name", "entity_name", "entity_version", "environment_vars", "scale_to_zero_enabled"),
    *("workload_size", "workload_type", "provisioned_model_units", "burst_scaling_enabled"),
    *("min_provisioned_concurrency", "max_provisioned_concurrency"),
    *("min_provisioned_throughput", "max_provisioned_throughput"),
}
_NO_SECRET = re.compile(r"\{\{secrets/[^{}]+\}\}|true|false|", re.IGNORECASE)


def definition_of(kind: Kind, thing: Json, permissions: Json) -> Definition | None:
    """Build a definition from the replies to a GET of the thing and of its permissions.

    None if deleting it would lose data, or if making it again needs what may be a secret.
    """
    settings = _SETTINGS[kind](thing)
    return {"settings": settings, "grants": direct_grants(permissions)} if settings else None


def direct_grants(permissions: Json) -> list[list[str]]:
    """Return the grants that are not inherited, the owner's too, as [kind, name, level]."""
    return sorted(
        [kind, entry[f"{kind}_name"], permission["permission_level"]]
        for entry in permissions.get("access_control_list", [])
        for kind in _PRINCIPALS
        for permission in entry.get("all_permissions", [])
        if entry.get(f"{kind}_name") and not permission.get("inherited")
    )


def warehouse_settings(warehouse: Json) -> Json:
    return {name: value for name, value in warehouse.items() if name not in _WAREHOUSE_READINGS}


def _serving_settings(endpoint: Json) -> Json | None:
    config = endpoint.get("config") or endpoint.get("pending_config") or {}
    entities = config.get("served_entities", [])
    # A new endpoint refuses an inference table that exists.
    tables = (
        config.get("auto_capture_config", {}),
        endpoint.get("ai_gateway", {}).get("inference_table_config", {}),
    )
    if not entities or any(map(_may_hold_a_secret, entities)) or any(map(_is_on, tables)):
        return None
    served = {"served_entities": [_only(_ENTITY_SETTINGS, entity) for entity in entities]}
    config = served | _only(["traffic_config"], config)
    return _only(_SERVING_SETTINGS, endpoint) | {"config": config}


def _may_hold_a_secret(entity: Json) -> bool:
    values = entity.get("environment_vars", {}).values()
    return "external_model" in entity or not all(map(_NO_SECRET.fullmatch, values))


def _is_on(table: Json) -> bool:
    return bool(table.get("enabled", "catalog_name" in table))


def _vector_search_settings(endpoint: Json) -> Json | None:
    if endpoint.get("num_indexes"):
        return None
    qps = endpoint.get("scaling_info", {}).get("requested_target_qps")
    names = ("name", "endpoint_type", "budget_policy_id", "custom_tags")
    return _only(names, endpoint) | ({"target_qps": qps} if qps else {})


def _only(names: Collection[str], fields: Json) -> Json:
    return {name: value for name, value in fields.items() if name in names}


_SETTINGS: dict[Kind, Callable[[Json], Json | None]] = {
    Kind.WAREHOUSE: warehouse_settings,
    Kind.SERVING: _serving_settings,
    Kind.VECTOR_SEARCH: _vector_search_settings,
}
