"""mpvsm beside gensim on the same files: speed, memory and quality."""
