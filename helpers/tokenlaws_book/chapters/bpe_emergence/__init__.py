"""Chapter 3. Does BPE lead to Zipf's law?"""
