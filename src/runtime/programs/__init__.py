"""The worker that runs generated programs, eagerly and compiled."""
