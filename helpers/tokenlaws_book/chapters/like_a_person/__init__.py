"""Chapter 11. Does one temperature make a model's vocabulary human?"""
