"""The archive: one SQLite file, with durable tables and tables derived from them."""
