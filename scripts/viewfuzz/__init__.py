"""The Python side of the wheel: it starts the binary, on one machine or on a cluster."""
