"""What a run does next, and doing it."""
