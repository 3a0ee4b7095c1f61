"""The statistics of the degree test, as docs/method.md defines them."""
