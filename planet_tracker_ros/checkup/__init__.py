"""What planet-tracker doctor looks at."""
