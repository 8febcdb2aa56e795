"""Real faults, on real runs: signals, full disks, and damaged files."""
