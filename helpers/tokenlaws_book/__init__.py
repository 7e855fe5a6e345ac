"""The machinery of the Token Laws book. It imports ``tokenlaws``, which knows nothing of it."""
