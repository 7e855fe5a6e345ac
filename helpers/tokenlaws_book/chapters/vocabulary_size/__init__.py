"""Chapter 10. Does the most Zipfian vocabulary make the best model?"""
