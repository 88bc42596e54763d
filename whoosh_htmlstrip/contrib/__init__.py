"""Glue for frameworks that host Whoosh. Each module needs its framework installed."""
