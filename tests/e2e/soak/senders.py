"""Senders, good and bad, and a note of everything that they sent."""

import hashlib
import json
from dataclasses import dataclass, field, replace

from tests.e2e.soak.scheduler import HOUR, MINUTE

ENTITIES = ("payment", "refund")
RULES = """
source: shop
entities:
  payment: &lines
    kind: lines
    files_overlap: false
    max_shrink_percent: 100
    currency: {code: GBP}
    columns: {id: text, amount: money}
  refund: *lines
"""
LARGEST_FOR_A_FUNCTION = 400
"""Bytes."""


@dataclass(frozen=True)
class Delivery:
    entity: str
    id: str
    rows: tuple[str, ...]
    """The id of each, which no other delivery's rows have."""
    files: dict[str, bytes]
    claims: dict = field(default_factory=dict)
    is_good: bool = True

    @classmethod
    def of(cls, entity, id_, rows, files):
        contents = {
            f"{n}.csv": "".join(["id,amount\n", *(f"{r},1.50\n" for r in rows[n::files])]).encode()
            for n in range(files)
        }
        totals = [{"column": "amount", "sum": f"{1.5 * len(rows):.2f}"}]
        return cls.holding(entity, id_, rows, contents).claiming(totals=totals)

    @classmethod
    def holding(cls, entity, id_, rows, contents):
        listed = [
            {
                "path": name,
                "bytes": len(content),
                "sha256": hashlib.sha256(content).hexdigest(),
                "rows": content.count(b"\n") - 1,
            }
            for name, content in contents.items()
        ]
        return cls(entity, id_, tuple(rows), contents, {"files": listed})

    @property
    def manifest(self):
        named = {"manifest_version": 1, "entity": self.entity, "delivery": self.id}
        return json.dumps(named | self.claims).encode()

    def with_file(self, change):
        return replace(self, files=self.files | {"0.csv": change(self.files["0.csv"])})

    def claiming(self, **claims):
        return replace(self, claims=self.claims | claims)


def _miscounted(delivery):
    first, *others = delivery.claims["files"]
    return delivery.claiming(files=[first | {"rows": first["rows"] + 1}, *others])


_DAMAGE = (
    lambda delivery: delivery.with_file(lambda content: content[:-2]),
    lambda delivery: delivery.with_file(lambda content: content.replace(b"1.50", b"7.50")),
)
_MISTAKES = (
    *_DAMAGE,
    _miscounted,
    lambda delivery: delivery.claiming(totals=[{"column": "amount", "sum": "0.01"}]),
    lambda delivery: delivery.claiming(files=[]),
    lambda delivery: replace(delivery, files={}),
)


class Senders:
    def __init__(self, scheduler, landing, random):
        self._scheduler, self._landing, self._random = scheduler, landing, random
        self.sent = []
        """Each delivery, with its folder."""

    def start(self, deliveries, within):
        for number in range(deliveries):
            self._scheduler.start(
                f"sender {number}",
                lambda number=number: self._behave(f"d{number}"),
                after=self._random.uniform(0, within),
            )

    def _behave(self, id_):
        random = self._random
        entity = random.choice(ENTITIES)
        delivery = self._new(entity, id_, "a")
        match random.choice(("good", "good", "bad", "twice", "fixed", "rival", "next", "newer")):
            case "good":
                self.send(delivery, id_)
            case "bad":
                self.send(replace(random.choice(_MISTAKES)(delivery), is_good=False), id_)
            case "twice":
                self.send(delivery, id_)
                self.send(delivery, f"{id_}-again")
            case "fixed":
                self.send(replace(random.choice(_DAMAGE)(delivery), is_good=False), id_)
                self.send(delivery, random.choice((id_, f"{id_}-again")))
            case "rival":  # Other content under the same id. Either may win, and not both.
                self.send(delivery, id_)
                self.send(self._new(entity, id_, "b"), f"{id_}-other")
            case "next":  # The same names again, as soon as the manifest has been taken.
                self.send(delivery, id_)
                is_taken = self._wait_until_taken(f"{entity}/{id_}/sent.manifest.json")
                self.send(self._new(entity, f"{id_}b", "b"), id_ if is_taken else f"{id_}b")
            case "newer":
                self.send(delivery, id_)
                self.send(self._new(entity, f"{id_}b", "b").claiming(supersedes=id_), f"{id_}b")

    def _new(self, entity, id_, mark):
        rows = [f"{id_}{mark}-{n}" for n in range(self._random.choice((2, 3, 5, 5, 50)))]
        return Delivery.of(entity, id_, rows, files=self._random.choice((1, 1, 2)))

    def send(self, delivery, folder):
        random, folder = self._random, f"{delivery.entity}/{folder}"
        uploads = [*delivery.files.items(), ("sent.manifest.json", delivery.manifest)]
        is_fixed_in_place = any(earlier == folder for _, earlier in self.sent)
        if is_fixed_in_place and f"{folder}/sent.manifest.json" in self._landing.contents:
            uploads = uploads[:1]
        elif random.random() < 0.3:
            random.shuffle(uploads)
        self.sent.append((delivery, folder))
        for name, content in uploads:
            if random.random() < 0.1:  # As over SFTP, where a file shows while it grows.
                self._upload(f"{folder}/{name}", content[: len(content) // 2])
            self._upload(f"{folder}/{name}", content)

    def _upload(self, path, content):
        self._scheduler.sleep(self._random.choice((0.1, 1, 30, 600)) * self._random.random())
        self._scheduler.tell(f"uploads {path}")
        self._landing.put(path, content)

    def _wait_until_taken(self, manifest):
        deadline = self._scheduler.seconds + HOUR / 2
        for pause in (0.2,) * 100 + (MINUTE,) * 30:
            if manifest not in self._landing.contents or self._scheduler.seconds > deadline:
                break
            self._scheduler.sleep(pause)
        return manifest not in self._landing.contents
