"""The schema, as numbered steps. A new database runs them all, and an older one those it lacks.

Step N is the pair of files sqlite/N_name.sql and postgres/N_name.sql. To add one:

- Never edit a step that has been released.
- The steps run in one transaction while writers wait. So write no BEGIN or COMMIT, and do not
  read, index or rewrite `entries` or `requests`. A new column with a constant default costs
  nothing. To fill a projection from the log, delete its rows and its row in `tracking`, and the
  follower builds it again while the node serves.
- A new version of the general rules, or of a built-in game's, needs a step even if no table
  changes. It shuts out the nodes that could not judge such a match, as fence.sql does all older
  nodes. So a step need not suit their writes.
- Key a table that grows with play by its match, give it no trigger, and list it in
  maintenance/distribution.py.
- Leave a new table empty in a new database, since `turnlog migrate` copies only into empty tables.
- `turnlog audit`, `turnlog backup` and a starting node's check of its keys read an older schema as
  it is. Where they use what a step added, they must look at `database.schema_version` first.
- Name any intended difference between the two schemas in tests/store/test_schema.py.
"""
