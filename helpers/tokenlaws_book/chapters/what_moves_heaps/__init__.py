"""Chapter 7. Does a model use more words than we do?"""
