"""Chapter 9. How many words will there be?"""
