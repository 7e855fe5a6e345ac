"""The transformers of chapters 4 and 5: how they are trained, tabulated and judged."""
