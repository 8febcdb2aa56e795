"""What a file's name says of its format, for those who need no reader."""

JSON = (".jsonl", ".ndjson", ".json")


def is_json(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(JSON)
