"""A workspace's apps, Lakebase, serving endpoints and vector search endpoints."""

from dataclasses import dataclass, field
from itertools import count

from tests.standins.rest import RefusedError, existing, invalid

CREATOR = "owner@example.com"
_ENTITY = (
    *("name", "entity_name", "entity_version", "environment_vars", "scale_to_zero_enabled"),
    *("workload_size", "workload_type", "provisioned_model_units", "max_provisioned_throughput"),
)
_SERVING = ("tags", "description", "ai_gateway", "route_optimized", "budget_policy_id")
_PROJECT_ENDPOINT = "projects/[^/]+/branches/[^/]+/endpoints/[^/]+"


@dataclass
class Service:
    id: str
    settings: dict
    state: str
    grants: set = field(default_factory=set)
    readings: dict = field(default_factory=dict)

    @property
    def is_running(self):
        return self.state in ("ACTIVE", "AVAILABLE", "NOT_SUSPENDED", "ONLINE")


class App(Service):
    def as_json(self):
        return self.settings | {"compute_status": {"state": self.state} | self.readings}


class Instance(Service):
    def as_json(self):
        is_stopped = self.settings["stopped"]
        settings = {name: value for name, value in self.settings.items() if name != "stopped"}
        return settings | {"state": self.state, "effective_stopped": is_stopped}


class ProjectEndpoint(Service):
    def as_json(self):
        return {"name": self.id, "status": self.settings | {"current_state": self.state}}


class ServingEndpoint(Service):
    def as_json(self):
        is_ready = self.state == "NOT_SUSPENDED"
        state = {"deployment": "DEPLOYMENT_READY" if is_ready else "DEPLOYMENT_STOPPED"}
        readings = {"state": state | self.readings, "creator": CREATOR, "creation_timestamp": 1}
        config = self.settings["config"]
        served = {"served_entities": [each | readings for each in config["served_entities"]]}
        state = {"ready": "READY" if is_ready else "NOT_READY", "suspend": self.state}
        more = {"id": self.id, "state": state, "config": config | served | {"config_version": 1}}
        return {"creator": CREATOR} | self.settings | more

    def summary(self):
        """A list leaves the sizes out."""
        shown, full = ("name", "entity_name", "external_model", "foundation_model"), self.as_json()
        served = [{k: e[k] for k in shown if k in e} for e in full["config"]["served_entities"]]
        return full | {"config": {"served_entities": served}}


class SearchEndpoint(Service):
    def as_json(self):
        readings = {"id": self.id, "endpoint_status": {"state": self.state}, "creator": CREATOR}
        return self.settings | readings | self.readings


class Services:
    """Each kind is by name. Adding a path's first part to `turned_off` turns that feature off."""

    def __init__(self, server, page, in_time):
        self._page, self._in_time, self._ids = page, in_time, count(1)
        self.apps, self.instances, self.project_endpoints = {}, {}, {}
        self.serving, self.search, self.turned_off = {}, {}, set()
        for method, path, handler in [
            ("GET", "apps", self._lister("apps", self.apps)),
            ("GET", "apps/([^/]+)", _getter(self.apps)),
            ("POST", "apps/([^/]+)/(start|stop)", self._turn_app),
            ("GET", "database/instances", self._lister("database_instances", self.instances)),
            ("GET", "database/instances/([^/]+)", _getter(self.instances)),
            ("PATCH", "database/instances/([^/]+)", self._update_instance),
            ("GET", "postgres/(.*?)(projects|branches|endpoints)", self._list_in_projects),
            ("GET", f"postgres/({_PROJECT_ENDPOINT})", _getter(self.project_endpoints)),
            ("PATCH", f"postgres/({_PROJECT_ENDPOINT})", self._update_project_endpoint),
            ("GET", "serving-endpoints", self._list_serving),
            ("POST", "serving-endpoints(/pt)?", self._create_serving),
            ("GET", "serving-endpoints/([^/]+)", _getter(self.serving)),
            ("DELETE", "serving-endpoints/([^/]+)", self._delete_serving),
            ("POST", "serving-endpoints/([^/]+)/config:(start|stop)", self._turn_serving),
            ("GET", "vector-search/endpoints", self._lister("endpoints", self.search)),
            ("POST", "vector-search/endpoints", self._create_search),
            ("GET", "vector-search/endpoints/([^/]+)", _getter(self.search)),
            ("DELETE", "vector-search/endpoints/([^/]+)", self._delete_search),
            ("PATCH", "vector-search/endpoints/([^/]+)/tags", self._tag_search),
            ("GET", "vector-search/indexes", self._list_indexes),
        ]:
            server.route(method, f"/api/2.0/{path}", self._unless_off(handler))

    def add_app(self, name, *, state="ACTIVE", grants=(), **settings):
        self.apps[name] = App(name, {"name": name} | settings, state, set(grants))
        return self.apps[name]

    def add_instance(self, name, *, state="AVAILABLE", capacity="CU_1", **settings):
        settings |= {"name": name, "capacity": capacity, "stopped": state == "STOPPED"}
        self.instances[name] = Instance(name, settings, state)
        return self.instances[name]

    def add_project(self, name, *, state="ACTIVE", branch="production", **status):
        path = f"projects/{name}/branches/{branch}/endpoints/primary"
        defaults = {"endpoint_type": "ENDPOINT_TYPE_READ_WRITE", "disabled": False}
        self.project_endpoints[path] = ProjectEndpoint(path, defaults | status, state)
        return self.project_endpoints[path]

    def add_serving(self, name, *, grants=(), more=None, **entity):
        """`more` are the endpoint's settings, and the other keywords its one model's."""
        config = {"served_entities": [{"name": "model-1", "entity_name": "a.b.model"} | entity]}
        settings = {"name": name, "config": config} | (more or {})
        return self._new(self.serving, ServingEndpoint, settings, "NOT_SUSPENDED", grants)

    def add_search(self, name, *, indexes=0, grants=(), **settings):
        settings = {"name": name, "endpoint_type": "STANDARD"} | settings
        endpoint = self._new(self.search, SearchEndpoint, settings, "ONLINE", grants)
        endpoint.readings["num_indexes"] = indexes
        return endpoint

    def by_name(self):
        return self.apps | self.instances | self.project_endpoints | self.serving | self.search

    def with_permissions(self, things):
        """By the id that the permissions API takes, which for an endpoint is not its name."""
        kinds = {"serving-endpoints": self.serving, "vector-search-endpoints": self.search}
        return {each.id: each for each in (kinds | {"apps": self.apps})[things].values()}

    def _new(self, things, kind, settings, state, grants=()):
        if (name := settings["name"]) in things:
            raise RefusedError(400, "RESOURCE_ALREADY_EXISTS", f"{name} already exists.")
        things[name] = kind(f"endpoint-{next(self._ids)}", settings, state, set(grants))
        return things[name]

    def _turn_app(self, request, name, verb):
        app = existing(self.apps, name)
        if app.state != {"start": "STOPPED", "stop": "ACTIVE"}[verb]:
            raise invalid(f"Cannot {verb} app {name} as its compute is in {app.state} state.")
        self._move(app, *{"start": ("STARTING", "ACTIVE"), "stop": ("STOPPING", "STOPPED")}[verb])
        return app.as_json()

    def _update_instance(self, request, name):
        instance = existing(self.instances, name)
        fields = _masked(request, "stopped", "name", "stopped")
        instance.settings["stopped"] = fields["stopped"]
        self._move(instance, "UPDATING", "STOPPED" if fields["stopped"] else "AVAILABLE")
        return instance.as_json()

    def _list_in_projects(self, request, parent, key):
        depth = parent.count("/") + 2
        below = (path for path in self.project_endpoints if path.startswith(parent))
        names = dict.fromkeys("/".join(path.split("/")[:depth]) for path in below)
        endpoints = self.project_endpoints
        items = [endpoints[n].as_json() if n in endpoints else {"name": n} for n in names]
        return self._page(request.only(optional=["page_token"]), key, items, page_size=100)

    def _update_project_endpoint(self, request, path):
        endpoint = existing(self.project_endpoints, path)
        spec = _masked(request, "spec.disabled", "spec")["spec"]
        if spec.get("endpoint_type") != endpoint.settings["endpoint_type"]:
            raise invalid("A spec must give the endpoint's type.")
        endpoint.settings["disabled"] = spec["disabled"]
        self._move(endpoint, endpoint.state, "IDLE")
        return {"name": f"{path}/operations/1", "done": False}

    def _list_serving(self, request):
        request.only()
        return {"endpoints": [each.summary() for each in self.serving.values()]}

    def _create_serving(self, request, is_provisioned):
        fields = request.only(required=["name", "config"], optional=_SERVING)
        if fields["config"].keys() - {"served_entities", "traffic_config"}:
            raise invalid("The config has an unknown field.")
        for entity in fields["config"]["served_entities"]:
            if unknown := entity.keys() - set(_ENTITY):
                raise invalid(f"Unknown field: {sorted(unknown)}")
            if ("provisioned_model_units" in entity) != bool(is_provisioned):
                raise invalid("Model units, and only they, are provisioned through /pt.")
        return self._new(self.serving, ServingEndpoint, fields, "NOT_SUSPENDED").as_json()

    def _delete_serving(self, request, name):
        existing(self.serving, name)
        del self.serving[name]

    def _turn_serving(self, request, name, verb):
        endpoint = existing(self.serving, name)
        if any("foundation_model" in e for e in endpoint.settings["config"]["served_entities"]):
            raise invalid("Only an endpoint that serves custom models can be stopped.")
        endpoint.state = "STOPPED" if verb == "stop" else "NOT_SUSPENDED"

    def _create_search(self, request):
        optional = ["budget_policy_id", "target_qps"]
        fields = request.only(required=["name", "endpoint_type"], optional=optional)
        return self._new(self.search, SearchEndpoint, fields, "ONLINE").as_json()

    def _delete_search(self, request, name):
        if existing(self.search, name).readings.get("num_indexes"):
            raise invalid(f"Endpoint {name} still has indexes.")
        del self.search[name]

    def _tag_search(self, request, name):
        existing(self.search, name).settings.update(request.only(required=["custom_tags"]))

    def _list_indexes(self, request):
        fields = request.only(required=["endpoint_name"], optional=["page_token"])
        indexes = existing(self.search, fields["endpoint_name"]).readings.get("num_indexes", 0)
        items = [{"name": f"a.b.index_{n}"} for n in range(indexes)]
        return self._page(fields, "vector_indexes", items, page_size=100)

    def _move(self, thing, passing, final):
        thing.state = passing
        self._in_time(lambda: setattr(thing, "state", final))

    def _lister(self, key, things):
        def handler(request):
            items = [thing.as_json() for thing in things.values()]
            fields = request.only(optional=["page_token", *["page_size"] * (key == "apps")])
            return self._page(fields, key, items, page_size=100)

        return handler

    def _unless_off(self, handler):
        def checked(request, *groups):
            if (feature := request.path.split("/")[3]) in self.turned_off:
                raise RefusedError(403, "FEATURE_DISABLED", f"{feature} is not enabled.")
            return handler(request, *groups)

        return checked


def _getter(things):
    return lambda request, name: existing(things, name).as_json()


def _masked(request, mask, *required):
    fields = request.only(required=["update_mask", *required])
    if fields["update_mask"] != mask:
        raise invalid(f"The stand-in updates only {mask}.")
    return fields
