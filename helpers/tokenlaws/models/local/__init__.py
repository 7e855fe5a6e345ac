"""Generation by a model on this machine, or on the workers of a cluster."""
