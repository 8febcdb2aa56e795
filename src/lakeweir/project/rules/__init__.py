"""`rules/*.yml`: sources, entities and business checks."""
