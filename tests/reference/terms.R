# Writes terms.json: a Cox model with splines and a logarithm, fitted to 150 patients and applied to 50 others.
# Run from this folder, with rms and jsonlite: Rscript terms.R
suppressPackageStartupMessages({library(survival); library(rms); library(jsonlite)})
patients <- read.csv("cox-tied.csv")
fit <- coxph(Surv(time, event) ~ log(age) + rcs(m2, c(-1, 0, 0.5, 2)) + rcs(m3, c(-1, 0, 1)), patients[1:150, ])
risk <- predict(fit, patients[151:200, ], reference = "sample")
write_json(list(coefficients = unname(coef(fit)), risk = unname(risk)), "terms.json", digits = 12)
