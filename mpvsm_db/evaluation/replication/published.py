"""What Reisinger and Mooney (2010) report."""

PAPER = "Reisinger and Mooney (2010)"

TABLE_1_COLUMNS = ("prototype", "exemplar", "K=5", "K=20", "K=50", "combined")
TABLE_1 = {
    ("Wikipedia", "tfidf"): (0.53, 0.60, 0.69, 0.76, 0.76, 0.77),
    ("Wikipedia", "chi2"): (0.54, 0.65, 0.58, 0.56, 0.52, 0.59),
    ("Gigaword", "tfidf"): (0.49, 0.48, 0.64, 0.61, 0.61, 0.62),
    ("Gigaword", "chi2"): (0.25, 0.41, 0.32, 0.35, 0.33, 0.34),
}

USIM_CORRELATION = 0.04
