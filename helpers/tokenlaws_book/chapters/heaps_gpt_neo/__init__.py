"""Chapter 6: the experiment of the Heaps paper, and whether its model saw the prompts."""
