"""The Python side of a lane. It runs programs and reports what it saw; it decides nothing."""
