"""Reading a generated project back, as strictly as Power BI would. Every test's goes through it."""
