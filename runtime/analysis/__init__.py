"""What `handrail check` can tell about a config before anything runs."""
