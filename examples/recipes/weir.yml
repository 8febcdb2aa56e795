# One source for each recipe in docs/guides/recipes.md. Every name and figure in files/ is made up.
name: recipes
timezone: Europe/London
