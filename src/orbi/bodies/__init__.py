"""Drivers: each offers the capabilities that its hardware has."""
