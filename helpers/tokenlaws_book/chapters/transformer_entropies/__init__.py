"""Chapter 4. Does Zipf's law predict a transformer's entropy?"""
