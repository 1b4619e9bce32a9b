"""The schema, as numbered steps. A new database runs them all, and an older one those it lacks.

Step N is the pair of files sqlite/N_name.sql and postgres/N_name.sql.
docs/contributing/development.md has the recipe for adding one.
"""
