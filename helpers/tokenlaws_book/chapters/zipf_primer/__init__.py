"""Chapter 1. Does real text obey Zipf's law?"""
