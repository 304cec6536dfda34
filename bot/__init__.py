"""What people and programs touch: the command line, Slack, HTTP and the playground."""
