"""The planet-tracker command."""
