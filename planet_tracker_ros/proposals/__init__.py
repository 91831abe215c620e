"""Where detect queries come from."""
