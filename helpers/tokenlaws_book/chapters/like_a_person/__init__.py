"""Chapter 11. Does a model write like a person?"""
