"""Where input from people and programs is checked and committed."""
