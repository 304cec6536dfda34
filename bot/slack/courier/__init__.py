"""What goes out: the outbox, delivered in order and once, and previews of answers still to come."""
