"""What an author writes in a config folder, as checked and frozen values."""
