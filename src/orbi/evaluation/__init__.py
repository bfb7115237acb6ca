"""Scenarios, the marking of a robot's turns, reports, and the ship gate."""
