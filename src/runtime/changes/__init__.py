"""The change between a baseline and the torch under test. None of this imports torch."""
