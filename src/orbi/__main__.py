"""Lets `python -m orbi` stand for `orbi`."""

from orbi.cli.main import main

main()
