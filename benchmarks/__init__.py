"""Handrail's speed and scale, measured from outside its process. Linux only."""
