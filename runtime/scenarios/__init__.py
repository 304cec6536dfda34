"""Playing an author's scenarios on the real engine, with a virtual clock and no network."""
