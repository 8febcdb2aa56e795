"""Finding a table's header, sections and records among a file's lines."""
