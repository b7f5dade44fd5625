"""The layer between `api` and the domain folders, for pages where people screen and compare."""
