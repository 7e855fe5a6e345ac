"""Chapter 2. Can one count predict a text's entropy?"""
