"""What only repro scripts need."""
