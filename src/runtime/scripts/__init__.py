"""The worker that runs users' scripts, and compares each compiled call with eager."""
