"""Training on labelled footage and stills, for a network that finds its own classes."""
