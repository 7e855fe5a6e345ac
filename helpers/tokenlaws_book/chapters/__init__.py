"""One folder for each chapter, with its experiment, analysis, figures, text and records."""
