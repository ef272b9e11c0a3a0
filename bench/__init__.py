"""The benchmarks. `make bench` runs them all, and `python3 -m bench NAME...` some."""
