"""Where the entries are that have left the database, and how they are read.

A `Removal` is committed before any row goes, and whoever misses a row asks the `Archive`.
`WholeLog` puts archived entries back in order for the feed, the audit and a rebuild. A `deleted`
entry holds the hashes that it replaces.
"""
