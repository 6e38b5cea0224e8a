# Writes classification.json: exact binomial intervals and tests, DeLong's variance, rank-sum tests and Holm's correction.
# Run from this folder: Rscript classification.R
library(pROC)
library(jsonlite)

set.seed(1)
binomial <- lapply(list(c(48, 49), c(3, 4), c(27, 45), c(0, 7), c(7, 7), c(10, 15)), function(n) list(
  successes = n[1], trials = n[2],
  interval = as.numeric(binom.test(n[1], n[2])$conf.int),
  p_half = binom.test(n[1], n[2], alternative = "greater")$p.value,
  p_two_thirds = binom.test(n[1], n[2], 2 / 3, alternative = "greater")$p.value
))
truth <- rep(c(TRUE, FALSE), c(14, 31))
scores <- round(rnorm(45) + truth, 1)
curve <- roc(truth, scores, levels = c(FALSE, TRUE), direction = "<")
small <- list(truth = rep(c(TRUE, FALSE), c(6, 20)), scores = c(14.5, 15.5, 15.6, 16.5, 16.6, 12.5, 1:20))
small$p <- wilcox.test(small$scores[small$truth], small$scores[!small$truth])$p.value
small$variance <- var(roc(small$truth, small$scores, levels = c(FALSE, TRUE), direction = "<"), method = "delong")
pvalues <- c(0.04, 0.001, 0.3, 0.011, 0.012, 0.9)

write_json(list(
  binomial = binomial,
  roc = list(truth = truth, scores = scores, auc = as.numeric(auc(curve)), variance = var(curve, method = "delong"),
             p = wilcox.test(scores[truth], scores[!truth], exact = FALSE)$p.value),
  small = small,
  holm = list(raw = pvalues, corrected = p.adjust(pvalues, "holm"))
), "classification.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
