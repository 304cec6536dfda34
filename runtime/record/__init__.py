"""A run's record: its events, the values in them, and the state that they add up to."""
