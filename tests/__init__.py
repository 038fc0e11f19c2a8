"""A regular package, so that another project's `tests` package cannot shadow this one."""
