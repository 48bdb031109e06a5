"""The parts of scripts/bench; docs/performance.md says what each measures."""
