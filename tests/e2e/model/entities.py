"""One project with every kind of entity, parents first."""

from tests.e2e.model.rules import Column, Condition, Entity, Parent

TEXT, INTEGER, MONEY = Column("text"), Column("integer"), Column("money")
STATE = Column("text", allowed=("live", "test"))
IS_LIVE = Condition("state = 'live'", ("state",), lambda state: state == "live")
NOT_NINE = {"not_nine": Condition("amount <> 9", ("amount",), lambda amount: amount != 9)}
POISON = "7"
NO_POISON = {"no_poison": Condition("amount <> 7", ("amount",), lambda amount: amount != 7)}

ENTITIES = (
    Entity(
        "region",
        "snapshot",
        {"region_id": TEXT, "state": STATE, "amount": Column("money", min=0)},
        key=("region_id",),
        where=IS_LIVE,
        checks=NOT_NINE,
    ),
    Entity(
        "shop",
        "snapshot",
        {"shop_id": INTEGER, "region_id": TEXT, "size": INTEGER},
        key=("shop_id",),
        parents=(Parent("region", ("region_id",)),),
    ),
    Entity(
        "sale",
        "events",
        {
            "sale_id": TEXT,
            "seq": INTEGER,
            "op": TEXT,
            "state": STATE,
            "shop_id": INTEGER,
            "amount": Column("money", required=True, min=0),
        },
        key=("sale_id",),
        version="seq",
        deleted_when=Condition("op = 'D'", ("op",), lambda op: op == "D"),
        where=IS_LIVE,
        checks=NOT_NINE,
        gates=NO_POISON,
        parents=(Parent("shop", ("shop_id",)),),
    ),
    Entity(
        "item",
        "events",
        {"sale_id": TEXT, "position": INTEGER, "is_gone": Column("boolean"), "amount": MONEY},
        key=("sale_id", "position"),
        deleted_when=Condition("is_gone", ("is_gone",), bool),
        gates=NO_POISON,
        parents=(Parent("sale", ("sale_id",)),),
    ),
    Entity(
        "refund",
        "events",
        {
            "refund_id": INTEGER,
            "changed_at": Column("timestamp"),
            "sale_id": TEXT,
            "position": INTEGER,
            "shop_id": INTEGER,
        },
        key=("refund_id",),
        version="changed_at",
        parents=(Parent("item", ("sale_id", "position")), Parent("shop", ("shop_id",))),
    ),
    Entity(
        "stock",
        "events",
        {"stock_id": TEXT, "is_gone": Column("boolean"), "shop_id": INTEGER, "amount": MONEY},
        key=("stock_id",),
        version="_as_of",
        deleted_when=Condition("is_gone", ("is_gone",), bool),
        gates=NO_POISON,
        parents=(Parent("shop", ("shop_id",), missing="keep"),),
    ),
    Entity(
        "statement",
        "lines",
        {"sale_id": TEXT, "state": STATE, "amount": MONEY},
        files_overlap=True,
        where=IS_LIVE,
        gates=NO_POISON,
        parents=(Parent("sale", ("sale_id",)),),
    ),
    Entity(
        "tally",
        "lines",
        {"stock_id": TEXT, "amount": Column("money", min=0)},
        files_overlap=False,
        where=Condition("amount > 0", ("amount",), lambda amount: amount > 0),
        checks=NOT_NINE,
        parents=(Parent("stock", ("stock_id",)),),
    ),
)
