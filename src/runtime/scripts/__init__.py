"""The worker that runs users' scripts, and examines each compiled call."""
