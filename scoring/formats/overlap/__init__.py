"""Counts what generated texts share with their references, for the format `texts`.

tokenizers.py    splits a text into words, for BLEU and for ROUGE
ngrams.py        counts shared n-grams, for many documents at once
statistics.py    the statistics of BLEU, chrF and ROUGE; it loads numpy, so import it only to score
"""
