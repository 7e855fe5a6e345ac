"""What two or more chapters need."""
