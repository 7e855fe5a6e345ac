"""The measurements that experiments make, and the quantities derived from their tables.

An experiment, its exhibits and the claims share them, and so agree. Saved copies of released
notebooks call them too, so a public name here stays.
"""
