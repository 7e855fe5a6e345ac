"""The ``tokenlaws`` command's work. Not for import: use the command."""
