"""Chapter 8. Your own corpus"""
