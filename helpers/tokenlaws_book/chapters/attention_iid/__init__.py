"""Chapter 5. Are long tokens independent?"""
