"""Orbi gives a robot a mind."""

import os

# The libraries read these as they load, so they are set before any of them is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on the models' cores
